"""MediaPipe's attention mesh, cut in two at the custom operators that stock runtimes refuse.

The trunk gives a rough mesh and a feature map. The custom operators cut a turned box around the lips and each eye
out of that map, and carry the points that the branches find in the boxes back; here OpenCV cuts, and the graphs do the
rest.
"""

from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.common.runtime import Network
from facs_au.common.topology import LEFT_EYE, LEFT_IRIS, LIPS, MESH_POINTS, RIGHT_EYE, RIGHT_IRIS
from facs_au.common.tracing import Bytes, traced
from facs_au.landmarks.editing import StoredGraph, pooled

INPUT_SIZE = 192
MAP_SIZE, BOX_SIZE, BOX_MARGIN = 48, 16, 1.5

# Each half also gives its last wide layers, as the embedding. They learned from real faces, so they carry over from
# rendered to real ones better than pixels do.
_TRUNK_INPUT, _TRUNK_OUTPUTS = "input_1", ("output_mesh", "conv_faceflag", "p_re_lu_3", "p_re_lu_17")
_BRANCH_INPUTS = "transform_tensor_bilinear_v2", "transform_tensor_bilinear_v2_1", "transform_tensor_bilinear_v2_2"
_BRANCH_POINTS = "conv_lips", "conv_left_eye", "conv_left_iris", "conv_right_eye", "conv_right_iris"
_BRANCH_EMBEDDINGS = "p_re_lu_30", "p_re_lu_43", "p_re_lu_63"
TRUNK_EMBEDDING, TEXTURE_SIZE, MAP_CHANNELS = 1152, 1728, 32
EYES_EMBEDDING = slice(1664, 2688)
_TEXTURE, _TEXTURE_CELLS = ("p_re_lu_8", "p_re_lu_11"), 3  # these middle layers still tell fur from skin
_BOX_POINTS = np.array([np.resize(points, len(LIPS)) for points in (LIPS, RIGHT_EYE, LEFT_EYE)])
_BOX_FROM, _BOX_TO = np.array([[61, 33, 362], [291, 133, 263]])  # the corners that give each box its direction
_REFINED = np.r_[LIPS, RIGHT_EYE, RIGHT_IRIS : RIGHT_IRIS + 5, LEFT_EYE, LEFT_IRIS : LEFT_IRIS + 5]
_IN_BOX = slice(80), slice(80, 156), slice(156, 232)  # of the refined points
_LIDS = np.array([RIGHT_EYE[:16], LEFT_EYE[:16]])
_SOURCES = np.arange(MESH_POINTS)  # each point's row among the rough points, followed by the refined ones
_SOURCES[_REFINED] = RIGHT_IRIS + np.arange(len(_REFINED))
_CUT_FLAGS = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class RoughMesh(NamedTuple):
    points: np.ndarray  # (468, 3) in the input's pixels
    logit: float  # that the input shows a face
    layers: np.ndarray  # earlier layers, averaged over large cells, and then the embedding
    feature_map: np.ndarray
    boxes: np.ndarray  # (3, 2, 3) affine maps to the input's pixels from each branch's answers, which run from 0 to 64
    cuts: np.ndarray  # the same to the feature map, from each branch's input


class AttentionMesh:
    def __init__(self, path: Path) -> None:
        self._trunk, self._branches = map(Network, _halves(path))

    def rough(self, rgb: np.ndarray) -> RoughMesh:
        """rgb: (192, 192, 3) uint8."""
        points, logit, layers, feature_map, boxes, cuts = self._trunk(rgb[None])
        return RoughMesh(points, logit.item(), layers, feature_map[0], boxes, cuts)

    def refined(self, rough: RoughMesh) -> list[np.ndarray]:
        """(478, 3) points in the input's pixels, and the whole embedding."""
        cuts = [cv2.warpAffine(rough.feature_map, cut, (BOX_SIZE,) * 2, flags=_CUT_FLAGS)[None] for cut in rough.cuts]
        return self._branches(rough.points, rough.boxes, rough.layers[TEXTURE_SIZE:], *cuts)


def _trunk(stored: StoredGraph, image: np.ndarray) -> tuple[np.ndarray, ...]:
    points, logit, feature_map, embedding, *texture = stored({_TRUNK_INPUT: image}, _TRUNK_OUTPUTS + _TEXTURE)
    layers = np.concatenate([*(pooled(layer, _TEXTURE_CELLS) for layer in texture), embedding], axis=None)
    points = points.reshape(-1, 3)
    boxes = _boxes(points)
    # Pixels' centres lie at halves, both in the map and in a cut.
    corners = boxes[..., 2:] * (MAP_SIZE / INPUT_SIZE) + (boxes[..., :2].sum(-1, keepdims=True) - 1) / 2
    return points, logit, layers, feature_map, boxes, np.concatenate([boxes[..., :2], corners], -1)


def _boxes(points: np.ndarray) -> np.ndarray:
    along = points[_BOX_TO, :2] - points[_BOX_FROM, :2]
    along /= np.sqrt(np.square(along).sum(1, keepdims=True) + 1e-12)
    axes = np.stack([along, along @ np.array([[0, 1], [-1, 0]])], axis=1)  # rows: along each box, and down it
    turned = axes @ points.T[:2][:, _BOX_POINTS].swapaxes(0, 1)
    low, high = turned.min(2), turned.max(2)
    sides = BOX_MARGIN * (high - low)
    corners = ((low + high - sides) / 2)[:, None] @ axes
    return np.concatenate([axes * (sides * (MAP_SIZE / INPUT_SIZE / BOX_SIZE))[..., None], corners], 1).swapaxes(1, 2)


def _branches(stored: StoredGraph, rough: np.ndarray, boxes: np.ndarray, *inputs: np.ndarray) -> tuple[np.ndarray, ...]:
    embedding, *cuts = inputs
    outputs = stored(dict(zip(_BRANCH_INPUTS, cuts, strict=True)), _BRANCH_POINTS + _BRANCH_EMBEDDINGS)
    found = np.concatenate(outputs[:5], axis=None).reshape(-1, 2)
    carried = [found[rows] @ box[:, :2].T + box[:, 2] for rows, box in zip(_IN_BOX, boxes, strict=True)]
    plane = np.concatenate([rough[:, :2], *carried])[_SOURCES]
    iris_depths = rough[:, 2].take(_LIDS).mean(1)[np.repeat([0, 1], LEFT_IRIS - RIGHT_IRIS)]
    points = np.concatenate([plane, np.concatenate([rough[:, 2], iris_depths])[:, None]], 1)
    return points, np.concatenate([embedding, *outputs[5:]], axis=None)


@cache
def _halves(path: Path) -> tuple[bytes, bytes]:
    stored, cut = StoredGraph(path.read_bytes()), (1, BOX_SIZE, BOX_SIZE, MAP_CHANNELS)
    trunk = traced(partial(_trunk, stored), Bytes((1, INPUT_SIZE, INPUT_SIZE, 3)))
    branches = traced(partial(_branches, stored), (RIGHT_IRIS, 3), (3, 2, 3), (TRUNK_EMBEDDING,), cut, cut, cut)
    return trunk.tobytes(), branches.tobytes()
