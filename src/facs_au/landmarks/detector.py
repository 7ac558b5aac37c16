"""MediaPipe's full-range face detector."""

import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.frame import Frame
from facs_au.landmarks.imaging import Box, to_rgb
from facs_au.landmarks.mesh import MARGIN
from facs_au.runtime import Network

INPUT_SIZE, STRIDE = 192, 4
SMALLEST_TILE = 480  # pixels; in a smaller one, a face that the whole view misses is too small to measure
_ANCHORS = (np.mgrid[: INPUT_SIZE // STRIDE, : INPUT_SIZE // STRIDE].reshape(2, -1)[::-1].T + 0.5) * STRIDE

View = tuple[slice, slice]


class Detection(NamedTuple):
    box: Box  # with the margin that the mesh expects
    score: float


def views(height: int, width: int) -> list[View]:
    """The whole image, then overlapping tiles of it for faces under about a twentieth of its longer side."""
    whole = slice(0, height), slice(0, width)
    side = int(0.45 * max(height, width))
    if max(height, width) < SMALLEST_TILE:
        return [whole]

    def spans(length: int) -> list[slice]:
        count = 1 + max(0, math.ceil((length - side) / (0.8 * side)))
        return [slice(start, start + side) for start in np.linspace(0, max(length - side, 0), count, dtype=int)]

    return [whole, *((rows, columns) for rows in spans(height) for columns in spans(width))]


class Detector:
    def __init__(self, path: Path) -> None:
        self._network = Network(path.read_bytes())

    def __call__(self, frame: Frame, view: View, min_score: float) -> list[Detection]:
        """The faces in one view of the frame, best first."""
        image = frame.image[view]
        scale = INPUT_SIZE / max(image.shape[:2])
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        # Two halvings average enough pixels, at a fraction of the cost of averaging them all.
        small = cv2.resize(cv2.resize(image, (2 * width, 2 * height)), (width, height))
        top, left = (INPUT_SIZE - height) // 2, (INPUT_SIZE - width) // 2
        canvas = np.full((1, INPUT_SIZE, INPUT_SIZE, 3), -1, np.float32)
        rgb = to_rgb(small, frame.rgb, metered=small[::3, ::3])
        canvas[0, top : top + height, left : left + width] += rgb * np.float32(2 / 255)
        offsets, logits = self._network(canvas)

        scores = 1 / (1 + np.exp(-logits.ravel().clip(-50, 50)))
        hits = np.flatnonzero(scores > min_score)
        hits = hits[np.argsort(-scores[hits])]
        # Per hit: the centre, the size, and the right and left eye.
        found, scores = offsets[0, hits, :8].reshape(-1, 4, 2) / scale, scores[hits]
        found[:, [0, 2, 3]] += ((_ANCHORS[hits] - (left, top)) / scale + (view[1].start, view[0].start))[:, None]
        detections = []
        while len(found):
            same = np.hypot(*(found[:, 0] - found[0, 0]).T) <= 0.5 * abs(found[0, 1].max())
            centre, size, right_eye, left_eye = np.average(found[same], axis=0, weights=scores[same])
            angle = math.atan2(*(left_eye - right_eye)[::-1])
            detections.append(Detection(Box(centre[0], centre[1], MARGIN * size.max(), angle), float(scores[0])))
            found, scores = found[~same], scores[~same]
        return detections
