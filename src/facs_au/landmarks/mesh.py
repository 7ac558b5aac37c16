"""Fit the face mesh inside a box, and cut the aligned crop that later stages read."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from facs_au.common.imaging import Box, cut_out, warp
from facs_au.common.logits import sigmoid
from facs_au.common.topology import LEFT_EYE_CORNERS, RIGHT_EYE_CORNERS, RIGID
from facs_au.frame import Frame
from facs_au.landmarks.attention import INPUT_SIZE, AttentionMesh
from facs_au.results import CROP_SIZE

MARGIN = 1.5  # the mesh learned from boxes this much larger than the face
MAX_PASSES = 3
CROP_SPAN = 3.6  # the crop's side, in RMS radii of the rigid points
CROP_DROP = 0.42  # how far its centre lies towards the chin from theirs, in the same unit


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray  # (478, 3) image pixels; z in the same unit, away from the camera, about 0 mid-head
    logit: float  # that the box holds a face
    embedding: np.ndarray
    box: Box  # where to look in the next frame
    crop: np.ndarray
    crop_from_image: np.ndarray

    @property
    def presence(self) -> float:
        return float(sigmoid(np.array(self.logit)))


class MeshFitter:
    def __init__(self, path: Path) -> None:
        self._network = AttentionMesh(path)

    def __call__(self, frame: Frame, box: Box, *, rough: bool = False) -> Mesh:
        """The mesh leans towards its box, so it is fitted again while the box is `rough` or the face has left it."""
        for _ in range(MAX_PASSES):
            mesh = self._fit(frame, box)
            settled = mesh.box.overlaps(box, 0.06) and 0.88 < mesh.box.size / box.size < 1.14
            if (settled and not rough) or mesh.presence < 0.01:
                break
            box, rough = mesh.box, False
        return mesh

    def _fit(self, frame: Frame, box: Box) -> Mesh:
        rgb = cut_out(frame, box, INPUT_SIZE)
        local, logit, embedding = self._network(rgb * np.float32(1 / 255))
        to_image = box.to_image(INPUT_SIZE)
        points = local * np.float64(box.size / INPUT_SIZE)
        points[:, :2] = local[:, :2] @ to_image[:, :2].T + to_image[:, 2]

        to_local = _crop_box(local).to_image(CROP_SIZE)
        crop = warp(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), to_local, CROP_SIZE)
        image_from_crop = to_image[:, :2] @ to_local
        image_from_crop[:, 2] += to_image[:, 2]
        return Mesh(points, logit, embedding, box_around(points), crop, cv2.invertAffineTransform(image_from_crop))


def box_around(points: np.ndarray) -> Box:
    x, y = points[:, 0], points[:, 1]
    left, right, top, bottom = x.min(), x.max(), y.min(), y.max()
    return Box((left + right) / 2, (top + bottom) / 2, MARGIN * max(right - left, bottom - top, 1), _roll(points))


def _roll(points: np.ndarray) -> float:
    x, y, _ = points[LEFT_EYE_CORNERS[0]] - points[RIGHT_EYE_CORNERS[0]]
    return math.atan2(y, x)


def _crop_box(points: np.ndarray) -> Box:
    """Placed by the rigid points in three dimensions, so that neither a turn nor an open mouth changes its scale."""
    rigid = points[RIGID]
    centre = rigid.sum(0) / len(rigid)
    radius = math.sqrt(np.square(rigid - centre).sum() / len(rigid)) + 1e-3
    down = points[2] - points[10]
    x, y, _ = centre + down * (CROP_DROP * radius / (math.hypot(*down) + 1e-3))
    return Box(x, y, CROP_SPAN * radius, _roll(points))
