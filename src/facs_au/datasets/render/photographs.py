"""The portraits themselves as labelled frames: real eyes, real hair, and real smiles however faint."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from facs_au.aus import CHANNELS, MAX_INTENSITY, REGIONS, au_of
from facs_au.datasets.labelled import Example
from facs_au.datasets.render.portraits import Portrait, read_photo
from facs_au.frame import Frame

SIDE_PIXELS, ZOOM, TILT_DEGREES = (180, 540), (0.7, 1.1), 5
MAY_COME_WITH_A_SMILE = {6, 7, 10, 11, 14, 16, 20, 25, 26}  # and so are not labelled in one


def rephotographed(folder: Path, portrait: Portrait, frames: int, rng: np.random.Generator) -> Iterator[Example]:
    """The neutral and the smiling photo in turn, each time at another size and tilt."""
    aus = np.array([au_of(channel) or 0 for channel in CHANNELS])
    smile = np.where(aus == 12, MAX_INTENSITY * min(portrait.smile_weights[12], 1), 0)
    labels = np.zeros(len(aus)), np.where(np.isin(aus, list(MAY_COME_WITH_A_SMILE)), np.nan, smile)
    photos = [read_photo(folder / f"{portrait.name}_{kind}.jpg") for kind in ("neutral", "smile")]
    mirrored = rng.random() < 0.5
    for frame in range(frames):
        photo = photos[frame % 2]
        scale = rng.uniform(*SIDE_PIXELS) / max(photo.shape)
        photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        height, width = photo.shape[:2]
        move = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, TILT_DEGREES), rng.uniform(*ZOOM))
        photo = cv2.warpAffine(photo, move, (width, height), borderMode=cv2.BORDER_REPLICATE)
        yield Example(Frame(cv2.flip(photo, 1) if mirrored else photo, 0), labels[frame % 2], np.ones(len(REGIONS)))
