"""Histograms of gradients round each landmark. They are pooled once per crop, and each stage only looks them up."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

SIFT_CLIP = 0.2
VOTE_UNIT = 64  # per grey level; four of the steepest gradients' votes still fit 16 bits
FLAT = 1.0  # grey levels of gradient; a patch with less is noise, and is not stretched to full contrast


class Layout(NamedTuple):
    cells: int  # a side
    cell_px: float
    orientations: int  # 8 over the full circle, or 4 that do not tell dark-to-light from light-to-dark
    rooted: bool  # square roots of the shares, instead of SIFT's window and clipping
    shrink: int = 1  # the gradients are those of a crop that is so many times smaller

    @property
    def size(self) -> int:
        return self.cells**2 * self.orientations


SIFT = Layout(cells=4, cell_px=7.5, orientations=8, rooted=False)  # the paper's radius: a sixth of a 90-pixel face
COMPACT = Layout(cells=2, cell_px=8.0, orientations=8, rooted=True, shrink=2)


class Describer:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        steps = np.arange(layout.cells) - (layout.cells - 1) / 2
        grid = (steps + 1j * steps[:, None]).ravel()
        self._step = step = 2 * layout.shrink  # of the crop's pixels to one of the pooled map's, which is their mean
        self._offsets = ((np.array([grid.real, grid.imag]) * layout.cell_px - (step - 1) / 2) / step).astype(np.float32)
        window = np.exp(-2 * np.abs(grid / layout.cells) ** 2)
        self._window = np.repeat(window, layout.orientations).astype(np.float32)
        reach = int(np.ceil(layout.cell_px / step)) - 1
        triangle = 1 - np.abs(np.arange(-reach, reach + 1)) * step / layout.cell_px
        self._kernel = (triangle / triangle.sum() / np.sqrt(4 * VOTE_UNIT)).astype(np.float32)
        self._votes = _vote_table(layout.orientations)

    def pool(self, crop: np.ndarray) -> np.ndarray:
        """(h, w, orientations): the histogram of a cell at every other pixel of a square uint8 crop, once shrunk."""
        crop = cv2.resize(crop, (len(crop) // self.layout.shrink,) * 2, interpolation=cv2.INTER_AREA)
        slopes = [cv2.Sobel(crop, cv2.CV_8U, *axis, scale=0.25, delta=128) for axis in ((1, 0), (0, 1))]
        height, width = crop.shape
        codes = cv2.merge(slopes).view("<u2").reshape(height // 2, 2, width // 2, 2)
        # One plane for each pixel of a 2x2 block, so that halving the resolution is a sum of whole planes.
        votes = self._votes.take(codes.transpose(1, 3, 0, 2).astype(np.intp, order="C"), axis=0)
        rows = votes[0] + votes[1]
        return cv2.sepFilter2D((rows[0] + rows[1]).astype(np.float32), -1, self._kernel, self._kernel)

    def describe(self, pooled: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
        """x and y in turn of n crop pixels to (n, layout.size) descriptors. Beyond the crop, all is flat."""
        places = coordinates.reshape(-1, 2).T[..., None] / self._step + self._offsets[:, None]
        histograms = _sampled(pooled, places.reshape(2, -1)).reshape(-1, self.layout.size)
        if self.layout.rooted:
            return np.sqrt(histograms / (histograms.sum(1, keepdims=True) + FLAT * self.layout.cells**2))
        histograms *= self._window
        histograms = np.minimum(histograms, SIFT_CLIP * np.sqrt(np.square(histograms).sum(1, keepdims=True)))
        return histograms / np.sqrt(np.square(histograms).sum(1, keepdims=True) + FLAT**2)


def _sampled(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(n, channels) bilinear samples of a square image at (2, n) x and y, and zeros beyond it."""
    side, places = len(image), places[:, None]
    pixels = np.minimum(np.maximum(np.floor(places), 0), side - 2) + np.array([[0], [1]], np.float32)
    (columns, rows), (across, down) = pixels, np.maximum(1 - abs(pixels - places), 0)
    values = image.reshape(side * side, -1).take((rows[:, None] * side + columns).astype(np.intp), 0)
    return (values * (down[:, None] * across)[..., None]).reshape(4, -1).sum(0).reshape(-1, image.shape[2])


@cache
def _vote_table(orientations: int) -> np.ndarray:
    """What each pair of 8-bit slopes adds to each orientation."""
    down, right = np.indices((256, 256), np.float32).reshape(2, -1, 1) - 128
    turn = np.arctan2(-down, right) * np.float32(4 / np.pi) - np.arange(orientations, dtype=np.float32)
    apart = np.abs(turn - orientations * np.rint(turn / orientations))
    votes = np.hypot(down, right) * np.maximum(1 - apart, 0)
    return np.rint(VOTE_UNIT * votes).astype(np.uint16)
