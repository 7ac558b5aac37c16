"""From a mesh in pixels to a head in metres: its points, pose and gaze."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from facs_au.common.head import HEAD_FILE
from facs_au.common.rigid import fit_similarity
from facs_au.common.topology import LEFT_EYE_CORNERS, LEFT_IRIS, RIGHT_EYE_CORNERS, RIGHT_IRIS, RIGID
from facs_au.frame import Camera, Frame
from facs_au.landmarks.depth import DepthFit
from facs_au.landmarks.depth_profile import DEPTH_PROFILE_SIZE, DepthProfiler

SIZES = (0.5, 1.6)  # of an average head. Depth that implies another size shows something else, such as the wall behind
EYEBALL_RADIUS_M = 0.012
NEAREST_GUESS_M = 0.3  # a face that would be nearer to an unknown camera was cropped, or filmed with a longer lens
_TEMPLES = [127, 356]
_IRISES, _CORNERS = [RIGHT_IRIS, LEFT_IRIS], [*RIGHT_EYE_CORNERS, *LEFT_EYE_CORNERS]


class Head(NamedTuple):
    points_m: np.ndarray  # (478, 3)
    position_m: np.ndarray
    turn: np.ndarray  # (3, 3) from the head's frame to the camera's
    size: float  # of an average head
    gaze: np.ndarray
    depth_used: bool
    misfit: float  # RMS of the rigid points from the average head's, in metres at its size
    profile: np.ndarray  # see `DepthProfiler`; zeros without depth

    def shape(self) -> np.ndarray:
        """(478, 3) in the head's frame, at the average head's size."""
        return (self.points_m - self.position_m) @ self.turn / self.size


class HeadSolver:
    def __init__(self) -> None:
        self.average_m = np.load(HEAD_FILE).astype(float)
        self._rigid = self.average_m[RIGID]
        self._depth_fit, self._profiler = DepthFit(self.average_m), DepthProfiler(self.average_m)
        # The average head looks straight ahead, which puts the eyeballs' centres right behind its irises.
        irises, corners = self.average_m[_IRISES].mean(0), self.average_m[_CORNERS].mean(0)
        self._eyeballs_from_corners = irises - corners + (0, 0, EYEBALL_RADIUS_M)

    def __call__(self, mesh: np.ndarray, frame: Frame) -> Head:
        """mesh: (478, 3) pixels."""
        height, width = frame.image.shape[:2]
        unit, view = at_unit_range(mesh, frame.camera or self._guessed_camera(mesh, width, height))
        scale, turn, shift = fit_similarity(self._rigid, unit[RIGID])
        misfit = math.sqrt(np.square((unit[RIGID] - shift) @ turn / scale - self._rigid).sum() / len(RIGID))
        points, position, size, depth_used = unit / scale, shift / scale, 1.0, False
        profile = np.zeros(DEPTH_PROFILE_SIZE)
        if frame.depth is not None:
            pixels = (mesh[:, :2] + 0.5) * (frame.depth.shape[1] / width) - 0.5
            factors = self._depth_fit(frame.depth, pixels, unit[:, 2], -view @ turn)
            if factors is not None and SIZES[0] < factors[RIGID[0]] * scale < SIZES[1]:
                points, depth_used = unit * factors[:, None], True
                size, turn, position = fit_similarity(self._rigid, points[RIGID])
                profile = self._profiler(frame.depth, pixels, points, (size, turn, position))
        return Head(points, position, turn, size, self._gaze(points, turn, size, view), depth_used, misfit, profile)

    def _guessed_camera(self, mesh: np.ndarray, width: int, height: int) -> Camera:
        camera = Camera.nominal(width, height)
        per_metre = math.dist(*mesh[_TEMPLES]) / math.dist(*self.average_m[_TEMPLES])
        focal = NEAREST_GUESS_M * per_metre
        return camera if camera.fx >= focal else replace(camera, fx=focal, fy=focal)

    def _gaze(self, points: np.ndarray, turn: np.ndarray, size: float, view: np.ndarray) -> np.ndarray:
        """The irises' offset across the line of sight is well measured; the eyeball's radius gives the rest."""
        eyeballs = points[_CORNERS].sum(0) / 4 + size * turn @ self._eyeballs_from_corners
        offset = (points[_IRISES].sum(0) / 2 - eyeballs) / (size * EYEBALL_RADIUS_M)
        across = offset - view * (offset @ view)
        gaze = across - view * math.sqrt(max(1 - across @ across, 0.05))
        return gaze / math.hypot(*gaze)


def at_unit_range(mesh: np.ndarray, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The mesh's points in the camera's frame if the face were 1 away, and the unit vector towards it.

    The network sees only a cut-out, so its z lies along the line of sight, not along the camera's axis.
    """
    rays = np.ones((len(mesh), 3))
    if any(camera.distortion):
        matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        rays[:, :2] = cv2.undistortPoints(mesh[:, None, :2].copy(), matrix, np.array(camera.distortion))[:, 0]
    else:
        rays[:, :2] = (mesh[:, :2] - (camera.cx, camera.cy)) / (camera.fx, camera.fy)
    view = rays[RIGID].sum(0)
    view /= math.hypot(*view)
    flat = rays / (rays @ view)[:, None]
    centred = mesh - mesh[RIGID].sum(0) / len(RIGID)
    per_pixel = math.sqrt(np.square(flat[RIGID] - view).sum() / (np.square(centred[RIGID, :2]).sum() + 1e-9))
    return flat * (1 + per_pixel * centred[:, 2:]), view
