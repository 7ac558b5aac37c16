"""Cut a face out of any kind of frame, and convert only that."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.frame import Frame

DIM_LEVEL = 64  # a darker picture is brightened until its highlights reach this
HIGHLIGHT = 0.97  # the share of the values that lie below the highlights
INFRARED_GAMMA = 0.6  # infrared is linear in light, and the networks learned from photos


class Box(NamedTuple):
    """A turned square in image pixels."""

    x: float
    y: float
    size: float
    angle: float  # radians, from the image's x axis towards y

    def to_image(self, pixels: int) -> np.ndarray:
        """(2, 3) affine map from a cut-out of `pixels` a side, whose edges are at 0 and `pixels`, to the image."""
        cos, sin = math.cos(self.angle) * self.size, math.sin(self.angle) * self.size
        return np.array([
            [cos / pixels, -sin / pixels, self.x - (cos - sin) / 2],
            [sin / pixels, cos / pixels, self.y - (sin + cos) / 2],
        ])  # fmt: skip

    def overlaps(self, other: "Box", share: float) -> bool:
        """Whether the centres are nearer than this share of the larger box."""
        return bool(math.hypot(self.x - other.x, self.y - other.y) < share * max(self.size, other.size))


def warp(image: np.ndarray, to_source: np.ndarray, pixels: int) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_source, (pixels, pixels), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def cut_out(frame: Frame, box: Box, pixels: int) -> np.ndarray:
    """The box as uint8 RGB, exposed for what is in its middle."""
    cut = warp(frame.image, box.to_image(pixels), pixels)
    return to_rgb(cut, frame.rgb, metered=cut[pixels // 4 : -pixels // 4 : 6, pixels // 4 : -pixels // 4 : 6])


def to_rgb(image: np.ndarray, is_rgb: bool, *, metered: np.ndarray) -> np.ndarray:
    if image.dtype == np.uint16:
        lit = metered[metered > 0]
        scaled = np.minimum(image / np.float32(_highlight(lit) if lit.size else 1), 1.15)
        return cv2.cvtColor(cv2.convertScaleAbs(cv2.pow(scaled, INFRARED_GAMMA), alpha=230), cv2.COLOR_GRAY2RGB)
    colours = metered[..., :3] if metered.ndim == 3 else metered
    if np.count_nonzero(colours >= DIM_LEVEL) < (1 - HIGHLIGHT) * colours.size:
        image = cv2.convertScaleAbs(image, alpha=DIM_LEVEL / max(_highlight(colours), 4))
    if image.ndim == 2:
        return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    if image.shape[2] == 4:
        return cv2.cvtColor(image, cv2.COLOR_RGBA2RGB if is_rgb else cv2.COLOR_BGRA2RGB)
    return image if is_rgb else cv2.cvtColor(image, cv2.COLOR_BGR2RGB)


def _highlight(values: np.ndarray) -> float:
    rank = int(HIGHLIGHT * (values.size - 1))
    return float(np.partition(values, rank, axis=None)[rank])
