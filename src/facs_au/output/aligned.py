"""Each face as an image file: upright, centred and at one scale, in the frame's own colours."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from facs_au.common.files import replacing
from facs_au.common.imaging import to_rgb, warp
from facs_au.errors import InputError, trying_to
from facs_au.frame import Frame
from facs_au.results import Landmarks

SIZE = 224
MAX_OVERSAMPLING = 6


def aligned_crop(frame: Frame, track: Landmarks) -> np.ndarray:
    """(SIZE, SIZE, 3) BGR of what `track.crop` shows."""
    to_image = cv2.invertAffineTransform(track.crop_from_image.astype(float))
    # A large face is cut out larger and then averaged down, or fine detail would alias.
    side = SIZE * min(math.ceil(len(track.crop) * math.hypot(*to_image[:, 0]) / SIZE), MAX_OVERSAMPLING)
    step = len(track.crop) / side
    shrink = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2], [0, 0, 1]])
    cut = cv2.resize(warp(frame.image, to_image @ shrink, side), (SIZE, SIZE), interpolation=cv2.INTER_AREA)
    middle = cut[SIZE // 4 : -SIZE // 4, SIZE // 4 : -SIZE // 4]
    return cv2.cvtColor(to_rgb(cut, frame.rgb, metered=middle), cv2.COLOR_RGB2BGR)


class AlignedFolder:
    """Must be new or empty, so that no file is replaced and no earlier run's faces pass for this one's."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with trying_to(f"make the folder {path}"):
            path.mkdir(mode=0o700, exist_ok=True)
            if any(path.iterdir()):
                raise InputError(f"the folder {path} for the aligned faces is not empty")

    def add(self, number: int, frame: Frame, tracks: Sequence[Landmarks]) -> None:
        if frame.faces is not None:
            raise InputError("aligned faces need images, and this input has only landmarks")
        for track in tracks:
            path = self._path / f"frame{number:06}_face{track.id}.png"
            with replacing(path) as scratch:
                scratch.write_bytes(cv2.imencode(".png", aligned_crop(frame, track))[1].tobytes())
