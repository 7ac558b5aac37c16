"""Fit the face mesh inside a box, and cut the aligned crop that later stages read."""

import cmath
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.common.imaging import Box, cut_out, warp
from facs_au.common.topology import LEFT_EYE_CORNERS, RIGHT_EYE_CORNERS, RIGID
from facs_au.frame import Frame
from facs_au.landmarks.attention import INPUT_SIZE, AttentionMesh, RoughMesh
from facs_au.results import CROP_SIZE

MARGIN = 1.5  # the mesh learned from boxes this much larger than the face
MAX_PASSES = 3
NEW_FACE_SHARE = 0.92  # of the size that its mesh asks for
NO_FACE_LOGIT = -4.6  # a probability of 1%
OWN_AXES_FROM = 0.5  # radians of roll
SNAP_PIXELS = 0.25  # of the network's input
CROP_SPAN = 3.6  # the crop's side, in RMS radii of the rigid points
CROP_DROP = 0.42  # how far its centre lies towards the chin from theirs, in the same unit


class TrunkFit(NamedTuple):
    """Where the trunk of the network settled."""

    rough: RoughMesh
    rgb: np.ndarray  # its input
    source: Box  # which that was cut from
    box: Box  # where to look in the next frame

    @property
    def is_settled(self) -> bool:
        """Whether the face was about where the box had it."""
        return self.box.overlaps(self.source, 0.06) and 0.88 < self.box.size / self.source.size < 1.14


class Mesh(NamedTuple):
    points: np.ndarray  # (478, 3) image pixels; z in the same unit, away from the camera, about 0 mid-head
    embedding: np.ndarray
    box: Box
    crop: np.ndarray
    crop_from_image: np.ndarray


class MeshFitter:
    def __init__(self, path: Path) -> None:
        self._network = AttentionMesh(path)

    def __call__(self, frame: Frame, box: Box, *, rough: bool = False) -> Mesh:
        return self.refine(self.place(frame, box, rough=rough))

    def place(self, frame: Frame, box: Box, *, rough: bool = False) -> TrunkFit:
        """The mesh leans towards its box, so it is fitted again while the box is `rough` or the face has left it."""
        # A new face has no next frame in which to settle, so its box must fit closely now.
        least_share = NEW_FACE_SHARE if rough else 0
        for _ in range(MAX_PASSES):
            source = _snapped(box)
            rgb = cut_out(frame, source, INPUT_SIZE)
            mesh = self._network.rough(rgb)
            placement = TrunkFit(mesh, rgb, source, box_around(_to_image(mesh.points, source)))
            fits = placement.is_settled and source.size >= least_share * placement.box.size
            if (fits and not rough) or mesh.logit < NO_FACE_LOGIT:
                break
            box, rough = placement.box, False
        return placement

    def refine(self, placement: TrunkFit) -> Mesh:
        local, embedding = self._network.refined(placement.rough)
        crop_box = _crop_box(local)
        crop = warp(cv2.cvtColor(placement.rgb, cv2.COLOR_RGB2GRAY), crop_box.to_image(CROP_SIZE), CROP_SIZE)
        crop_from_image = cv2.invertAffineTransform(_in_image(crop_box, placement.source).to_image(CROP_SIZE))
        return Mesh(_to_image(local, placement.source), embedding, placement.box, crop, crop_from_image)


def box_around(points: np.ndarray) -> Box:
    """Near upright it is measured along the image's axes, as MediaPipe does. That would make the box of a face at 45°
    too small, so the axes pass over into the face's own."""
    roll = _roll(points)
    tilt = math.remainder(roll, math.pi / 2)
    axes = roll - tilt * max(1 - (tilt / OWN_AXES_FROM) ** 2, 0)
    cos, sin = math.cos(axes), math.sin(axes)
    upright = np.array([[cos, sin, 0], [-sin, cos, 0]]) @ points.T
    (left, top), (right, bottom) = upright.min(1).tolist(), upright.max(1).tolist()
    centre = cmath.rect(0.5, axes) * complex(left + right, top + bottom)
    return Box(centre.real, centre.imag, MARGIN * max(right - left, bottom - top, 1), roll)


def _snapped(box: Box) -> Box:
    """The nearest box on a grid.

    Each frame's box comes from the last one's mesh, and the cut-out is rounded to whole grey levels. Without the grid
    that loop blows the last digit of any sum up to the size of the image's noise, and no two machines agree.
    """
    step = SNAP_PIXELS / INPUT_SIZE

    def nearest(value: float, grid: float) -> float:
        return grid * round(value / grid)

    size = math.exp(nearest(math.log(max(box.size, 1)), 2 * step))
    return Box(nearest(box.x, step * size), nearest(box.y, step * size), size, nearest(box.angle, 2 * step))


def _to_image(local: np.ndarray, source: Box) -> np.ndarray:
    """(n, 3) points, from the pixels of the network's input, which was cut from `source`."""
    (a, b, x), (c, d, y) = source.to_image(INPUT_SIZE).tolist()
    return cv2.transform(local[:, None], np.array([[a, b, 0, x], [c, d, 0, y], [0, 0, math.hypot(a, b), 0]]))[:, 0]


def _in_image(local: Box, source: Box) -> Box:
    """The same for a box."""
    scale = source.size / INPUT_SIZE
    offset = cmath.rect(scale, source.angle) * complex(local.x - INPUT_SIZE / 2, local.y - INPUT_SIZE / 2)
    angle = math.remainder(source.angle + local.angle, math.tau)
    return Box(source.x + offset.real, source.y + offset.imag, scale * local.size, angle)


def _roll(points: np.ndarray) -> float:
    x, y, _ = (points[LEFT_EYE_CORNERS[0]] - points[RIGHT_EYE_CORNERS[0]]).tolist()
    return math.atan2(y, x)


def _crop_box(points: np.ndarray) -> Box:
    """Placed by the rigid points in three dimensions, so that neither a turn nor an open mouth changes its scale."""
    centre, deviations = cv2.meanStdDev(points.take(RIGID, 0)[:, None])
    (x, y, _), radius = centre.ravel().tolist(), math.hypot(*deviations.flat) + 1e-3
    down = (points[2] - points[10]).tolist()
    drop = CROP_DROP * radius / (math.hypot(*down) + 1e-3)
    return Box(x + drop * down[0], y + drop * down[1], CROP_SPAN * radius, _roll(points))
