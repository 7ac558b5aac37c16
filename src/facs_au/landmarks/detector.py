"""MediaPipe's full-range face detector."""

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
from facs_au.landmarks.views import FULL_SIZE, View

STRIDE = 4
_POINTS = [0, 2, 3]
_LEVELS = np.linspace(-1, 1, 256, dtype=np.float32)


class Detection(NamedTuple):
    box: Box  # with the margin that the mesh expects
    score: float


class Detector:
    def __init__(self, path: Path) -> None:
        graph = path.read_bytes()
        self._networks = lru_cache(maxsize=8)(lambda shape: Network(_reshaped(graph, *shape)))

    def prepare(self, view: View) -> None:
        """Build the network for views of this shape now, which takes as long as several frames."""
        self._networks(view.shape)

    def __call__(self, frame: Frame, view: View, min_score: float) -> list[Detection]:
        """The faces in one view of the frame, best first."""
        image, (rows, columns) = frame.image[view.window], view.shape
        height = min(max(1, round(image.shape[0] * view.scale)), rows)
        width = min(max(1, round(image.shape[1] * view.scale)), columns)
        # Two halvings average enough pixels, at a fraction of the cost of averaging them all.
        small = cv2.resize(cv2.resize(image, (2 * width, 2 * height)), (width, height))
        top, left = (rows - height) // 2, (columns - width) // 2
        rgb = to_rgb(small, frame.rgb, metered=small[::3, ::3])
        canvas = cv2.copyMakeBorder(rgb, top, rows - height - top, left, columns - width - left, cv2.BORDER_CONSTANT)
        canvas = np.ascontiguousarray(np.rot90(canvas, view.turns))
        offsets, logits = self._networks(canvas.shape[:2])(cv2.LUT(canvas, _LEVELS)[None])

        scores = sigmoid(logits.ravel())
        hits = np.flatnonzero(scores > min_score)
        if not len(hits):
            return []
        hits = hits[np.argsort(-scores[hits])]
        # Per hit: the centre, the size, and the right and left eye; first from the middle of the canvas.
        found, scores = offsets[0, hits, :8].reshape(-1, 4, 2).astype(float), scores[hits]
        anchors = (np.stack(np.divmod(hits, canvas.shape[1] // STRIDE)[::-1], axis=1) + 0.5) * STRIDE
        found[:, _POINTS] += (anchors - np.divide(canvas.shape[1::-1], 2))[:, None]
        found = (found.view(complex) * 1j**view.turns).view(float) * (image.shape[1] / width, image.shape[0] / height)
        middle = (columns / 2 - left) * image.shape[1] / width, (rows / 2 - top) * image.shape[0] / height
        found[:, _POINTS] += np.add(middle, (view.window[1].start, view.window[0].start))
        found[:, 1] = abs(found[:, 1])
        detections = []
        while len(found):
            same = np.hypot(*(found[:, 0] - found[0, 0]).T) <= 0.5 * found[0, 1].max()
            mean = scores[same] @ found[same].reshape(-1, 8) / scores[same].sum()
            x, y, *sides, right_x, right_y, left_x, left_y = mean.tolist()
            box = Box(x, y, MARGIN * max(sides), math.atan2(left_y - right_y, left_x - right_x))
            detections.append(Detection(box, float(scores[0])))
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
                shape[:] = shape * (height, width) // FULL_SIZE
    return bytes(content)
