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
        step = self.side / VIEW_SIZE
        return warp(crop, len(crop) * np.array([[step, 0, self.left], [0, step, self.top]]), VIEW_SIZE)


WHOLE = CropView()
CLOSE_UP = CropView(19 / CROP_SIZE, 27 / CROP_SIZE, VIEW_SIZE / CROP_SIZE)  # forehead to chin, pixel for pixel


def whole_from_image(crop_from_image: np.ndarray, crop_size: int) -> np.ndarray:
    """(..., 2, 3) affine maps from image pixels to those of `WHOLE.of` the crop."""
    return crop_from_image * (VIEW_SIZE / crop_size)
