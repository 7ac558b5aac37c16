"""The parts of a picture that the detector is shown, and at what scale. It finds faces from about 8 of its pixels."""

import itertools
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from facs_au.common.imaging import Box

STEP = 32  # the sides of the detector's input are multiples of this
QUICK_SIZE, FULL_SIZE = 128, 192  # its longer side. The quick one takes 0.4 of the time
SMALLEST_FACE = 8  # pixels of that input
OVERLAP = 20  # the same; a face that is larger shows in the next coarser view
STEP_BACK = 0.5  # the detector misses a face that fills the picture, unless that is shrunk so
FINEST_SCALE = 0.4  # faces that need more are too small to measure
STREAM_ZOOMS = (1.8, 3.3)  # two by two tiles, and four by four


class View(NamedTuple):
    window: tuple[slice, slice]
    scale: float  # from the picture's pixels to the detector's
    shape: tuple[int, int]  # of the detector's input, before the turns
    turns: int = 0  # quarter turns against the clock, which set a face upright that is rolled with it


def views(height: int, width: int, zoom: float = 1.0, size: int = FULL_SIZE) -> list[View]:
    """Overlapping tiles that cover the picture. At a zoom of 1 or less there is one."""
    shape, scale = _input_shape(height, width, size), zoom * size / max(height, width)

    def spans(length: int, pixels: int) -> list[slice]:
        side = math.ceil(pixels / scale)
        count = 1 + max(0, math.ceil((length - side) / max(side - OVERLAP / scale, 1)))
        starts = np.linspace(0, max(length - side, 0), count, dtype=int).tolist()
        return [slice(start, start + side) for start in starts]

    windows = itertools.product(spans(height, shape[0]), spans(width, shape[1]))
    return [View(window, scale, shape) for window in windows]


def turned(view: View) -> list[View]:
    """Upside down and on either side. The detector's input keeps its shape, so the latter are a little smaller."""
    sideways = view._replace(scale=view.scale * min(view.shape) / max(view.shape), shape=view.shape[::-1])
    return [view._replace(turns=2), sideways._replace(turns=1), sideways._replace(turns=3)]


@lru_cache(maxsize=4)
def stream_views(height: int, width: int) -> tuple[View, list[View]]:
    """The whole picture, and the other views in the order in which they take turns. All take the same short time."""
    (whole,), back = (views(height, width, zoom, QUICK_SIZE) for zoom in (1, STEP_BACK))
    coarse, fine = (
        views(height, width, zoom, QUICK_SIZE) if zoom * whole.scale <= FINEST_SCALE else [] for zoom in STREAM_ZOOMS
    )
    rare = turned(whole) + back + fine
    # The coarse tiles come round once for every five of the others.
    return whole, [view for start in range(0, len(rare), 5) for view in coarse + rare[start : start + 5]]


def view_around(box: Box, height: int, width: int) -> View:
    """As much of the picture around a face as can be searched quickly for a face of that size."""
    whole, scale = stream_views(height, width)[0], 2.2 * SMALLEST_FACE / box.size
    if turns := round(box.angle / (math.pi / 2)) % 4:
        whole = next(view for view in turned(whole) if view.turns == turns)
    if scale <= whole.scale:
        return whole

    def span(centre: float, length: int, pixels: int) -> slice:
        side = math.ceil(pixels / scale)
        start = max(min(round(centre - side / 2), length - side), 0)
        return slice(start, start + side)

    window = span(box.y, height, whole.shape[0]), span(box.x, width, whole.shape[1])
    return whole._replace(window=window, scale=scale)


def _input_shape(height: int, width: int, size: int) -> tuple[int, int]:
    """The network learned on squares, but takes any shape, and the bars beside a picture would only cost time."""
    rows, columns = (max(-(-size // STEP * side // max(height, width)), 2) for side in (height, width))
    return STEP * rows, STEP * columns
