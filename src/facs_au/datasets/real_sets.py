"""The real faces that the default model learns from, laid out as data/README.md says.

None is FACS-coded, so a label is the range of grades that what is known of the picture allows.
"""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facs_au.aus import CHANNELS, EYES_CLOSED, REGIONS, au_of, region_of
from facs_au.common.files import revision
from facs_au.datasets.labelled import Example, Recording
from facs_au.datasets.real import PhotoLabels, read_photo_labels
from facs_au.datasets.retakes import retaken, retaken_kinect
from facs_au.errors import InputError
from facs_au.frame import Frame

FAIRFACE = "FairFace (Kärkkäinen and Joo 2021, CC BY 4.0), with labels by a vision model"
LONDON = "Face Research Lab London Set (DeBruine and Jones 2017, CC BY 4.0)"
POINTING = "Pointing'04 (Gourier, Hall and Crowley 2004)"
KINECT = "Kinect takes by Yang Cao (Intensity-Depth-Face-Alignment, MIT)"

Grades = tuple[float, float]  # the lowest and the highest that is possible
ABSENT, TRACE, UNSURE, PRESENT = (0, 0), (0, 0.8), (0, 2), (1.2, 5)
CLEAR, STRONG, FULL, UNKNOWN = (2, 4), (3.5, 5), (5, 5), (np.nan, np.nan)
CLOSURE = {"open": ABSENT, "down": TRACE, "shut": FULL}
WITH_A_SMILE = dict.fromkeys((6, 7, 10, 11, 14, 16, 25, 26), UNKNOWN) | {12: PRESENT, 20: TRACE}
_OPEN_MOUTH = dict.fromkeys((1, 2, 5, 10, 11, 16, 18, 20, 22, 26, 27), UNKNOWN)
# By a frame's number modulo 6. The fifth kind is unclear.
KINECT_POSES: dict[int, Mapping[int, Grades]] = {
    0: _OPEN_MOUTH | {25: STRONG, 26: STRONG, EYES_CLOSED: TRACE},
    1: _OPEN_MOUTH | {25: PRESENT, 27: TRACE},
    2: {},
    3: WITH_A_SMILE | {12: (0.8, 5), EYES_CLOSED: UNSURE},
    5: {EYES_CLOSED: FULL, 7: TRACE},
}
COMMON = {6, 12, 25}  # a photograph with any other AU, or with eyes that are not open, is retaken more often
RETAKES, RARE_RETAKES, PORTRAIT_RETAKES, KINECT_RETAKES = 2, 5, 4, 10
BORDER_PX, PHOTO_EYES_PX = 56, 85


def load_real(folder: Path) -> list[Recording]:
    """The training part of every set in the folder."""
    recordings = load_photographs(folder / "wild" / "train.csv")
    for path in sorted(folder.glob("portraits/train/*_neutral.jpg")):
        name = path.stem.removesuffix("_neutral")
        files = sorted(folder.glob(f"*portraits/train/{name}_*.jpg"))
        recordings.append(_recording(f"portraits/{name}", partial(_portraits, files), files, LONDON))
    for series in sorted({path.name[:4] for path in folder.glob("head_poses/train/*.jpg")}):
        files = sorted(folder.glob(f"head_poses/train/{series}_*.jpg"))
        name = f"head_poses/{series.replace('_', '#')}"
        recordings.append(_recording(name, partial(_head_poses, files), files, POINTING))
    for listing in folder.glob("kinect_train.txt"):
        for take in listing.read_text().split():
            files = sorted(folder.glob(f"kinect/{take}/ir/*.png"))
            recordings += [
                _recording(f"{take}#{way}", partial(_kinect, files, mirrored=way == "mirrored"), files, KINECT)
                for way in ("plain", "mirrored")
            ]
    return recordings


def load_photographs(labels: Path) -> list[Recording]:
    """A file like data/wild/train.csv, beside a folder of the same name with its pictures."""
    folder = labels.with_suffix("")
    photos = [(folder / photo.file, photo) for photo in read_photo_labels(labels)]
    return [
        _recording(photo.file, partial(_photograph, path, photo), [path], FAIRFACE, gender=photo.gender.lower())
        for path, photo in photos
    ]


def photo_grades(photo: PhotoLabels) -> dict[int, Grades]:
    grades: dict[int, Grades] = dict.fromkeys(photo.unsure, UNSURE)
    grades |= {au: PRESENT if au == 25 else CLEAR for au in photo.clear} | dict.fromkeys(photo.strong, STRONG)
    if grades:  # AU 11 and 16 are not labelled
        grades |= {11: UNKNOWN, 16: UNKNOWN if 25 in grades else TRACE}
    # Nor are these, which the labels count as their neighbours.
    grades |= {unlabelled: UNKNOWN for au, unlabelled in ((18, 22), (24, 23)) if au in grades}
    grades[27] = UNKNOWN if 26 in photo.strong else TRACE if 26 in grades else ABSENT
    return grades | {EYES_CLOSED: CLOSURE.get(photo.eyes, UNKNOWN)}


def _ranges(grades: Mapping[int, Grades]) -> np.ndarray:
    """(2, len(CHANNELS)); an AU that is not named is absent."""
    rolls = UNKNOWN if 28 in grades else ABSENT
    movement = {"upper_lip_roll": rolls, "lower_lip_roll": rolls}
    others = TRACE if any(high > 1 for _, high in grades.values()) else ABSENT
    rows = [grades.get(au, ABSENT) if (au := au_of(name)) else movement.get(name, others) for name in CHANNELS]
    return np.array(rows, np.float32).T


def _recording(name: str, read: partial, files: Sequence[Path], credit: str, **traits: str) -> Recording:
    """name: the person's, and after a `#` that of one of their sittings."""
    version = revision(files, name, read.args[1:])
    return Recording(name, name, name.partition("#")[0], read, True, version, credit, traits)


def _read(path: Path, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise InputError(f"cannot read the picture {path}")
    return image


def _rng(path: Path) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(path.name.encode()))


def _photograph(path: Path, photo: PhotoLabels) -> Iterator[Example]:
    eyes, mouth = photo.eyes != "hidden", photo.mouth != "hidden"
    in_view = np.array([{"brows": eyes or np.nan, "eyes": eyes, "mouth": mouth}[name] for name in REGIONS], np.float32)
    labels = np.where(in_view[[region_of(name) for name in CHANNELS]] == 1, _ranges(photo_grades(photo)), np.nan)
    image, rng = np.pad(_read(path), [(BORDER_PX, BORDER_PX)] * 2 + [(0, 0)], "edge"), _rng(path)
    yield Example(Frame(image, 0), labels, in_view)
    rare = (photo.clear | photo.strong) - COMMON or photo.eyes in ("shut", "down") or not mouth
    for index in range(RARE_RETAKES if rare else RETAKES):
        infrared = index % 2 == 1 and rng.random() < (0.9 if photo.eyes in ("shut", "down") else 0.45)
        yield Example(retaken(image, PHOTO_EYES_PX, rng, mirrored=index % 4 < 2, infrared=infrared), labels, in_view)


def _portraits(files: Sequence[Path]) -> Iterator[Example]:
    for path in files:
        image, rng, labels = _read(path), _rng(path), _ranges(WITH_A_SMILE if "smile" in path.name else {})
        for index in range(PORTRAIT_RETAKES):
            frame = retaken(image, 0.18 * len(image), rng, mirrored=index == 1, infrared=index == 3)
            yield Example(frame, labels, np.ones(len(REGIONS)))


def _head_poses(files: Sequence[Path]) -> Iterator[Example]:
    """No expression was asked for, but brows rise with a look upwards, and lips may part."""
    for path in files:
        level = "tilt+00" in path.name
        grades = {} if level else dict.fromkeys((1, 2, 5, 25), UNSURE) | {EYES_CLOSED: TRACE}
        image, rng = _read(path), _rng(path)
        for frame in (Frame(image, 0), retaken(image, 40, rng, mirrored=True, infrared=rng.random() < 0.4)):
            yield Example(frame, _ranges(grades), np.ones(len(REGIONS)))


def _kinect(files: Sequence[Path], *, mirrored: bool) -> Iterator[Example]:
    for index, path in enumerate(files):
        if (grades := KINECT_POSES.get(index % 6)) is not None:
            images = [_read(each, cv2.IMREAD_UNCHANGED) for each in (path, path.parents[1] / "depth" / path.name)]
            rng = _rng(path).spawn(2)[mirrored]
            for _ in range(KINECT_RETAKES // 2):
                frame = retaken_kinect(images[0], images[1], rng, mirrored=mirrored)
                yield Example(frame, _ranges(grades), np.ones(len(REGIONS)))
