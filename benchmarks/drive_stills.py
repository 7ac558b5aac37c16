"""Real stills made into short sequences, with sensor noise and slight movement."""

import zlib
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au import Camera, Frame
from facs_au.datasets.real import read_photo_labels
from facs_au.sources.images import read_frame

FPS = 10
KINECT_V2 = Camera(365, 365, 256, 212)
POSES, AT_REST, EYES_SHUT = range(9), 2, 5  # a real take's frame is 6 * head pose + expression
AWAKE_S, ASLEEP_S, HELD_S = 3, 7, 4
NOISE = 0.01  # of the face's bright parts
SWAY_PIXELS, SWAY_DEGREES = 1.5, 1.0
BORDER = 56  # which the test photographs have already
LABELS = Path(__file__).parents[1] / "data" / "wild"


class Sequence(NamedTuple):
    name: str
    group: str
    stills: tuple[tuple[Path, float], ...]  # each with its seconds

    def frames(self):
        rng, index = np.random.default_rng(zlib.crc32(self.name.encode())), 0
        rates, phases = rng.uniform(1, 4, 3), rng.uniform(0, 7, 3)
        for path, seconds in self.stills:
            still = _read(path)
            height, width = still.image.shape[:2]
            noise = np.float32(NOISE * np.percentile(still.image[still.image > 0], 90))
            for _ in range(round(seconds * FPS)):
                *shift, roll = np.sin(rates * index / FPS + phases) * (SWAY_PIXELS, SWAY_PIXELS, SWAY_DEGREES)
                move = cv2.getRotationMatrix2D((width / 2, height / 2), roll, 1)
                move[:, 2] += shift
                image = cv2.warpAffine(still.image, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
                grain = noise * rng.standard_normal((height, width, 1)[: image.ndim], np.float32)
                image = (image + grain).clip(0, np.iinfo(image.dtype).max).astype(image.dtype)
                depth = still.depth
                if depth is not None:
                    depth = cv2.warpAffine(depth, move, (width, height), flags=cv2.INTER_NEAREST)
                yield Frame(image, index / FPS, depth, still.camera)
                index += 1


def _read(path):
    if path.parent.name == "ir":
        return read_frame(path, 0, KINECT_V2, path.parents[1] / "depth" / path.name)
    border = BORDER * (path.parent.name == "train")
    return Frame(cv2.copyMakeBorder(cv2.imread(str(path)), *[border] * 4, cv2.BORDER_REPLICATE), 0)


def kinect_sequences(real, *, tuning):
    """For each head pose, a driver who falls asleep and one who sleeps from the first frame."""
    trained_on, sequences = (real / "kinect_train.txt").read_text().split(), []
    for take in (each for each in sorted((real / "kinect").iterdir()) if (each.name in trained_on) == tuning):
        for pose in POSES:
            awake, asleep = (take / "ir" / f"{6 * pose + shown:02}.png" for shown in (AT_REST, EYES_SHUT))
            sequences += [
                Sequence(f"{take.name}_{pose}_later", "falls asleep", ((awake, AWAKE_S), (asleep, ASLEEP_S))),
                Sequence(f"{take.name}_{pose}_first", "asleep from the start", ((asleep, ASLEEP_S),)),
            ]
    return sequences


def photograph_sequences(real, *, tuning):
    """Those with lowered, shut or hidden eyes. For tuning, the training photographs that are not trained on."""
    part = "train" if tuning else "test"
    return [
        Sequence(f"{part}_{Path(photo.file).stem}", photo.eyes, ((real / "wild" / part / photo.file, HELD_S),))
        for photo in read_photo_labels(LABELS / f"{part}.csv")
        if photo.eyes in ("down", "shut", "hidden") and (photo.held_out or not tuning)
    ]
