"""The part of a face's crop that a stage reads. Stored crops differ in size, so a stage asks by shares of the side."""

from typing import NamedTuple

import numpy as np

from facs_au.common.imaging import warp
from facs_au.results import CROP_SIZE

VIEW_SIZE = 112  # pixels a side


class CropView(NamedTuple):
    left: float = 0.0
    top: float = 0.0
    side: float = 1.0

    def of(self, crop: np.ndarray) -> np.ndarray:
        """(VIEW_SIZE, VIEW_SIZE) uint8."""
        left, top, side = (round(len(crop) * float(share), 6) for share in self)
        if side == VIEW_SIZE and left.is_integer() and top.is_integer():
            return crop[int(top) : int(top + side), int(left) : int(left + side)]
        return warp(crop, np.array([[side / VIEW_SIZE, 0, left], [0, side / VIEW_SIZE, top]]), VIEW_SIZE)


WHOLE = CropView()
CLOSE_UP = CropView(19 / CROP_SIZE, 27 / CROP_SIZE, VIEW_SIZE / CROP_SIZE)  # forehead to chin, pixel for pixel


def evened(patches: np.ndarray, least_contrast: float) -> np.ndarray:
    """Each of (n, ...) pictures with a mean of 0, and a deviation of 1 if it had much more than the least contrast."""
    rows = patches.reshape(len(patches), -1)
    centred = rows - rows.mean(1, keepdims=True)
    return (centred / (np.sqrt(np.square(centred).mean(1, keepdims=True)) + least_contrast)).reshape(patches.shape)


def whole_from_image(crop_from_image: np.ndarray, crop_size: int) -> np.ndarray:
    """(..., 2, 3) affine maps from image pixels to those of `WHOLE.of` the crop."""
    return crop_from_image * (VIEW_SIZE / crop_size)
