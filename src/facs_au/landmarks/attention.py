"""MediaPipe's attention mesh, cut in two at the custom operators that stock runtimes refuse.

The trunk gives a rough mesh and a feature map. The custom operators cut a turned box around the lips and each eye
out of that map, and carry the points that the branches find in the boxes back; here OpenCV and NumPy do both.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.common.runtime import Network
from facs_au.common.topology import LEFT_EYE, LEFT_IRIS, LIPS, MESH_POINTS, RIGHT_EYE, RIGHT_IRIS
from facs_au.landmarks.editing import Subgraph

INPUT_SIZE = 192
MAP_SIZE, BOX_SIZE, BOX_MARGIN = 48, 16, 1.5

# Each half also gives its last wide layers, as the embedding. They learned from real faces, so they carry over from
# rendered to real ones better than pixels do.
_TRUNK = (("input_1",), ("output_mesh", "conv_faceflag", "p_re_lu_3", "p_re_lu_17"))
_BRANCHES = (
    ("transform_tensor_bilinear_v2", "transform_tensor_bilinear_v2_1", "transform_tensor_bilinear_v2_2"),
    (
        *("conv_lips", "conv_left_eye", "conv_left_iris", "conv_right_eye", "conv_right_iris"),
        *("p_re_lu_30", "p_re_lu_43", "p_re_lu_63"),
    ),
)
EYES_EMBEDDING = slice(1664, 2688)
_TEXTURE, _TEXTURE_CELLS = ("p_re_lu_8", "p_re_lu_11"), 3  # these middle layers still tell fur from skin
_BOX_POINTS = np.array([np.resize(points, len(LIPS)) for points in (LIPS, RIGHT_EYE, LEFT_EYE)])
_BOX_FROM, _BOX_TO = np.array([[61, 33, 362], [291, 133, 263]])  # the corners that give each box its direction
_REFINED = np.r_[LIPS, RIGHT_EYE, RIGHT_IRIS : RIGHT_IRIS + 5, LEFT_EYE, LEFT_IRIS : LEFT_IRIS + 5]
_IN_BOX = slice(80), slice(80, 156), slice(156, 232)  # of the refined points
_LIDS = np.array([RIGHT_EYE[:16], LEFT_EYE[:16]])


class RoughMesh(NamedTuple):
    points: np.ndarray  # (468, 3) in the input's pixels
    logit: float  # that the input shows a face
    feature_map: np.ndarray
    embedding: np.ndarray
    texture: np.ndarray  # earlier layers, averaged over large cells


class AttentionMesh:
    def __init__(self, path: Path) -> None:
        self._trunk, self._branches = map(Network, _halves(path))

    def rough(self, rgb: np.ndarray) -> RoughMesh:
        """rgb: (192, 192, 3) uint8."""
        points, logit, feature_map, embedding, *texture = self._trunk(rgb[None])
        points = points.reshape(-1, 3).astype(float)
        return RoughMesh(points, logit.item(), feature_map[0], embedding.ravel(), np.concatenate(texture, axis=None))

    def refined(self, rough: RoughMesh) -> tuple[np.ndarray, np.ndarray]:
        """(478, 3) points in the input's pixels, and the whole embedding."""
        boxes = _boxes(rough.points)
        outputs = self._branches(*(_cut(rough.feature_map, box) for box in boxes))
        found = np.concatenate(outputs[:5], axis=None, dtype=float).reshape(-1, 1, 2)
        points = np.empty((MESH_POINTS, 3))
        points[:RIGHT_IRIS] = rough.points
        carried = [cv2.transform(found[rows], box) for rows, box in zip(_IN_BOX, boxes, strict=True)]
        points[_REFINED, :2] = np.concatenate(carried)[:, 0]
        points[RIGHT_IRIS:LEFT_IRIS, 2], points[LEFT_IRIS:, 2] = rough.points[:, 2].take(_LIDS).sum(1) / 16
        return points, np.concatenate([rough.embedding, *outputs[5:]], axis=None)


def _boxes(points: np.ndarray) -> np.ndarray:
    """(3, 2, 3) affine maps to the input's pixels from each branch's answers, which run from 0 to 64."""
    plane = points[:, :2].view(complex)[:, 0]
    along = np.exp(1j * np.angle(plane[_BOX_TO] - plane[_BOX_FROM]))
    turned = (plane[_BOX_POINTS] / along[:, None]).view(float).reshape(3, -1, 2).transpose(0, 2, 1).copy()
    per_answer = MAP_SIZE / INPUT_SIZE / BOX_SIZE
    boxes = []
    extents = zip(along.tolist(), turned.min(2).tolist(), turned.max(2).tolist(), strict=True)
    for axis, (left, top), (right, bottom) in extents:
        width, height = BOX_MARGIN * (right - left), BOX_MARGIN * (bottom - top)
        corner = axis * complex(left + right - width, top + bottom - height) / 2
        x, y = axis * width * per_answer, 1j * axis * height * per_answer
        boxes.append([[x.real, y.real, corner.real], [x.imag, y.imag, corner.imag]])
    return np.array(boxes)


def _cut(feature_map: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Bilinear samples (1, 16, 16, channels), zero outside the map. Pixels' centres lie at halves, in both."""
    (a, b, x), (c, d, y) = box.tolist()
    shrink = MAP_SIZE / INPUT_SIZE
    to_map = np.array([[a, b, shrink * x + (a + b - 1) / 2], [c, d, shrink * y + (c + d - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(feature_map, to_map, (BOX_SIZE, BOX_SIZE), flags=flags)[None]


@cache
def _halves(path: Path) -> tuple[bytes, bytes]:
    content = path.read_bytes()
    trunk = Subgraph(content, *_TRUNK)
    trunk.take_bytes()
    for layer in _TEXTURE:
        trunk.give_pooled(layer, _TEXTURE_CELLS)
    return trunk.packed(), Subgraph(content, *_BRANCHES).packed()
