"""A tracked face in the frame of its own head."""

import math
from pathlib import Path

import numpy as np

from facs_au.common.rigid import rotation
from facs_au.results import Landmarks

# (478, 3) metres: the mean mesh, facing -z, its 68 points centred on the origin.
HEAD_FILE = Path(__file__).parents[1] / "models" / "head.npy"
_FLAT_PAIRS = np.ravel_multi_index(np.triu_indices(68, 1), (68, 68))
STABLE = [0, 1, 15, 16, 27, 28, 29, 30, 33, 36, 39, 42, 45]  # of the 68 points; expressions do not move them
STABLE_RADIUS_M = 0.055  # their RMS distance from their centre on an average head


def head_shape(face: Landmarks) -> np.ndarray:
    """(68, 3) in the head's frame, centred and scaled by the stable points."""
    return unposed(face.points_m.astype(float), rotation(face.angles))


def unposed(points_m: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """`head_shape`, from the points and the head's rotation."""
    centred = points_m - points_m[STABLE].mean(0)
    return centred @ turn * (STABLE_RADIUS_M / np.sqrt(np.square(centred[STABLE]).sum() / len(STABLE)))


def distances(shapes: np.ndarray) -> np.ndarray:
    """(..., 68, 3) -> (..., 2278)."""
    squares = np.vecdot(shapes, shapes)
    apart = squares[..., None] + squares[..., None, :] - 2 * (shapes @ shapes.swapaxes(-1, -2))
    return np.sqrt(np.abs(apart.reshape(*shapes.shape[:-2], -1).take(_FLAT_PAIRS, axis=-1)))


def turn_of(face: Landmarks) -> float:
    """Degrees between where the face points and the camera."""
    cosine = rotation(face.angles)[:, 2] @ face.position_m / math.hypot(*face.position_m)
    return math.degrees(math.acos(min(max(cosine, -1), 1)))
