"""MediaPipe's full-range face detector."""

import itertools
import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from facs_au.common.imaging import Box, to_rgb
from facs_au.common.logits import sigmoid
from facs_au.common.runtime import Network
from facs_au.frame import Frame
from facs_au.landmarks.mesh import MARGIN

INPUT_SIZE, STRIDE, COARSEST_STRIDE = 192, 4, 32
GLANCE_SIZE = 128  # takes under half the time, and finds faces from about a twelfth of the longer side
SMALLEST_TILE = 480  # pixels; in a smaller one, a face that the whole view misses is too small to measure
TILE_SHARE = 0.45  # of the image's longer side
STEP_BACK = 0.4  # the network misses a face that fills the picture, unless that is shrunk so


class View(NamedTuple):
    window: tuple[slice, slice]
    zoom: float = 1.0


class Detection(NamedTuple):
    box: Box  # with the margin that the mesh expects
    score: float


@lru_cache(maxsize=4)
def views(height: int, width: int) -> list[View]:
    """The whole image, the same from farther back, and overlapping tiles for faces under a twentieth of its length."""
    whole = [View((slice(0, height), slice(0, width)), zoom) for zoom in (1, STEP_BACK)]
    if max(height, width) < SMALLEST_TILE:
        return whole
    longer = TILE_SHARE * max(height, width)

    def spans(length: int, pixels: int) -> list[slice]:
        side = int(longer * pixels / INPUT_SIZE)
        count = 1 + max(0, math.ceil((length - side) / max(side - 0.14 * longer, 1)))
        return [
            slice(start, start + side) for start in np.linspace(0, max(length - side, 0), count, dtype=int).tolist()
        ]

    rows, columns = map(spans, (height, width), _input_shape(height, width))
    return [*whole, *map(View, itertools.product(rows, columns))]


def _input_shape(height: int, width: int, size: int = INPUT_SIZE) -> tuple[int, int]:
    """The network learned on squares, but takes any shape, and the bars beside a picture would only cost time."""
    steps = size // COARSEST_STRIDE
    rows, columns = (max(-(-steps * side // max(height, width)), 2) for side in (height, width))
    return COARSEST_STRIDE * rows, COARSEST_STRIDE * columns


class Detector:
    def __init__(self, path: Path) -> None:
        graph = path.read_bytes()
        self._networks = lru_cache(maxsize=4)(lambda shape: Network(_reshaped(graph, *shape)))

    def __call__(self, frame: Frame, view: View, min_score: float, size: int = INPUT_SIZE) -> list[Detection]:
        """The faces in one view of the frame, best first."""
        image, shape = frame.image[view.window], _input_shape(frame.image.shape[0], frame.image.shape[1], size)
        scale = view.zoom * min(shape[0] / image.shape[0], shape[1] / image.shape[1])
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        # Two halvings average enough pixels, at a fraction of the cost of averaging them all.
        small = cv2.resize(cv2.resize(image, (2 * width, 2 * height)), (width, height))
        top, left = (shape[0] - height) // 2, (shape[1] - width) // 2
        canvas = np.full((1, *shape, 3), -1, np.float32)
        rgb = to_rgb(small, frame.rgb, metered=small[::3, ::3])
        canvas[0, top : top + height, left : left + width] += rgb * np.float32(2 / 255)
        offsets, logits = self._networks(shape)(canvas)

        scores = sigmoid(logits.ravel())
        hits = np.flatnonzero(scores > min_score)
        hits = hits[np.argsort(-scores[hits])]
        # Per hit: the centre, the size, and the right and left eye.
        found, scores = offsets[0, hits, :8].reshape(-1, 4, 2) / scale, scores[hits]
        anchors = (np.stack(np.divmod(hits, shape[1] // STRIDE)[::-1], axis=1) + 0.5) * STRIDE
        found[:, [0, 2, 3]] += ((anchors - (left, top)) / scale + (view.window[1].start, view.window[0].start))[:, None]
        detections = []
        while len(found):
            same = np.hypot(*(found[:, 0] - found[0, 0]).T) <= 0.5 * abs(found[0, 1].max())
            mean = scores[same] @ found[same].reshape(-1, 8) / scores[same].sum()
            centre, sides, right_eye, left_eye = mean.reshape(4, 2)
            angle = math.atan2(*(left_eye - right_eye)[::-1])
            detections.append(Detection(Box(centre[0], centre[1], MARGIN * sides.max(), angle), float(scores[0])))
            found, scores = found[~same], scores[~same]
        return detections


def _reshaped(graph: bytes, height: int, width: int) -> bytes:
    """The graph for another input. The runtime works out every shape but those that stand in constants."""
    content = bytearray(graph)  # its arrays are views, and are changed in place
    model = schema.Model.GetRootAs(content)
    whole = model.Subgraphs(0)
    whole.Tensors(whole.Inputs(0)).ShapeAsNumpy()[1:3] = height, width
    kinds = [model.OperatorCodes(code).DeprecatedBuiltinCode() for code in range(model.OperatorCodesLength())]
    for operator in map(whole.Operators, range(whole.OperatorsLength())):
        kind = kinds[operator.OpcodeIndex()]
        if kind in (schema.BuiltinOperator.RESIZE_BILINEAR, schema.BuiltinOperator.RESHAPE):
            shape = model.Buffers(whole.Tensors(operator.Inputs(1)).Buffer()).DataAsNumpy().view("<i4")
            if kind == schema.BuiltinOperator.RESHAPE:
                shape[1] = -1
            else:
                shape[:] = shape * (height, width) // INPUT_SIZE
    return bytes(content)
