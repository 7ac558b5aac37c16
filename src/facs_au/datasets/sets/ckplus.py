"""The Extended Cohn-Kanade set: each sequence's first frame is neutral, and its last is coded."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from facs_au.aus import MAX_INTENSITY
from facs_au.datasets.labelled import Recording
from facs_au.datasets.labels.codes import UNGRADED
from facs_au.datasets.sets.folders import matching, read_numbers
from facs_au.datasets.sets.recordings import from_stills, fully_coded
from facs_au.errors import InputError

NAME = "CK+"


def load(root: Path) -> list[Recording]:
    sequences = defaultdict(list)
    for image in matching(root, "cohn-kanade-images/*/*/*.png"):
        sequences[image.parent].append(image)
    codes, landmarks = (
        {_key(path, f"_{kind}"): path for path in matching(root, f"{kind}/*/*/*_{kind}.txt")}
        for kind in ("facs", "landmarks")
    )
    stills = defaultdict(list)
    for folder, images in sequences.items():
        peaks = {image: _codes(codes[_key(image)]) for image in images if _key(image) in codes}
        if peaks:
            peaks.setdefault(images[0], {})
        for image, coded in peaks.items():
            pixels = _landmarks(landmarks[_key(image)]) if _key(image) in landmarks else None
            stills[folder.parent.name.upper()].append(fully_coded(image, coded, pixels))
    return [from_stills(NAME, person, each) for person, each in stills.items()]


def _key(path: Path, ending: str = "") -> tuple[str, ...]:
    """Person, sequence and frame, however many zeros lead them."""
    return tuple(part.lstrip("s0") for part in path.stem.lower().removesuffix(ending).split("_"))


def _codes(path: Path) -> dict[int, float]:
    """Intensity 0 means present but not graded. Any other value that is no grade is read alike."""
    return {int(au): grade if 0 < grade <= MAX_INTENSITY else UNGRADED for au, grade in read_numbers(path, 2)}


def _landmarks(path: Path) -> np.ndarray:
    pixels = read_numbers(path, 2)
    if len(pixels) != 68:
        raise InputError(f"{path} has {len(pixels)} landmarks, not 68")
    return pixels
