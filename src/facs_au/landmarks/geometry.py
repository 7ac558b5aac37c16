"""From a mesh in pixels to a head in metres: its points and pose."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.common.head import HEAD_FILE
from facs_au.common.rigid import SimilarityFit
from facs_au.common.topology import MESH_POINTS, RIGID
from facs_au.common.tracing import compiled
from facs_au.frame import Camera, Frame
from facs_au.landmarks.depth import DepthFit, depth_at
from facs_au.landmarks.depth_profile import DEPTH_PROFILE_SIZE, DepthProfiler

SIZES = (0.5, 1.6)  # of an average head. Depth that implies another size shows something else, such as the wall behind
NEAREST_GUESS_M = 0.3  # a face that would be nearer to an unknown camera was cropped, or filmed with a longer lens
_NO_PROFILE = np.zeros(DEPTH_PROFILE_SIZE)


class Head(NamedTuple):
    points_m: np.ndarray  # (478, 3)
    position_m: np.ndarray
    turn: np.ndarray  # (3, 3) from the head's frame to the camera's
    size: float  # of an average head
    depth_used: bool
    misfit: float  # RMS of the rigid points from the average head's, in metres at its size
    profile: np.ndarray  # see `DepthProfiler`; zeros without depth

    def shape(self) -> np.ndarray:
        """(478, 3) in the head's frame, at the average head's size."""
        return (self.points_m - self.position_m) @ (self.turn / self.size)


class HeadSolver:
    def __init__(self) -> None:
        self.average_m = np.load(HEAD_FILE).astype(float)
        self._rigid, self._width_m = self.average_m[RIGID], _width(self.average_m)
        self._pose = SimilarityFit(self._rigid)
        self._at_unit_range = UnitRange()
        self._depth_fit, self._profiler = DepthFit(self.average_m), DepthProfiler(self.average_m)

    def __call__(self, mesh: np.ndarray, frame: Frame) -> Head:
        """mesh: (478, 3) pixels."""
        height, width = frame.image.shape[:2]
        unit, view = self._at_unit_range(mesh, frame.camera or self._guessed_camera(mesh, width, height))
        rigid = unit.take(RIGID, 0)
        scale, turn, shift = self._pose(rigid)
        misfit = cv2.norm((rigid - shift) @ (turn / scale), self._rigid) / math.sqrt(len(RIGID))
        if frame.depth is not None:
            measured = depth_at(frame.depth, (mesh[:, :2] + 0.5) * (frame.depth.shape[1] / width) - 0.5) / unit[:, 2]
            factors = self._depth_fit(measured, -view @ turn)
            if factors is not None and SIZES[0] < factors[RIGID[0]] * scale < SIZES[1]:
                points = unit * factors[:, None]
                size, turn, position = pose = self._pose(points.take(RIGID, 0))
                return Head(points, position, turn, size, True, misfit, self._profiler(unit, factors, measured, pose))
        return Head(unit / scale, shift / scale, turn, 1.0, False, misfit, _NO_PROFILE)

    def _guessed_camera(self, mesh: np.ndarray, width: int, height: int) -> Camera:
        camera, focal = Camera.nominal(width, height), NEAREST_GUESS_M * _width(mesh) / self._width_m
        return camera if camera.fx >= focal else Camera(focal, focal, camera.cx, camera.cy)


def _width(mesh: np.ndarray) -> float:
    """From temple to temple."""
    return math.dist(mesh[127].tolist(), mesh[356].tolist())


class UnitRange:
    """Gives the mesh's points in the camera's frame if the face were 1 away, and the unit vector towards it."""

    def __init__(self) -> None:
        self._graph = compiled(_at_unit_range, (MESH_POINTS, 3), (MESH_POINTS, 3))

    def __call__(self, mesh: np.ndarray, camera: Camera) -> list[np.ndarray]:
        fx, fy, cx, cy = camera.fx, camera.fy, camera.cx, camera.cy
        to_rays = np.array([[1 / fx, 0, 0, -cx / fx], [0, 1 / fy, 0, -cy / fy], [0, 0, 0, 1]])
        rays = cv2.transform(mesh[:, None], to_rays)
        if any(camera.distortion):
            rays[..., :2] = cv2.undistortPoints(rays[..., :2].copy(), np.eye(3), np.array(camera.distortion))
        return self._graph(mesh, rays[:, 0])


def _at_unit_range(mesh: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network sees only a cut-out, so its z lies along the line of sight, not along the camera's axis."""
    towards = rays[RIGID].sum(0)
    view = towards / np.sqrt(np.square(towards).sum())
    rays = rays / (rays @ view)[:, None]
    centre = mesh[RIGID].mean(0)
    # The spread of the rigid points about the line of sight, at a range of 1 and in pixels.
    across, in_pixels = np.square(rays[RIGID] - view).sum(), np.square((mesh[RIGID] - centre)[:, :2]).sum()
    return rays * (1 + (mesh[:, 2:] - centre[2]) * np.sqrt(across / (in_pixels + 1e-9))), view
