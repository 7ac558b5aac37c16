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
    stable = face.points_m[STABLE].astype(float)
    centre = stable.sum(0) / len(STABLE)
    radius = math.sqrt(np.square(stable - centre).sum() / len(STABLE))
    return (face.points_m - centre) @ rotation(face.angles) * (STABLE_RADIUS_M / radius)


def distances(shapes: np.ndarray) -> np.ndarray:
    """(..., 68, 3) -> (..., 2278)."""
    products = shapes @ shapes.swapaxes(-1, -2)
    squares = products.diagonal(0, -2, -1)
    apart = (squares[..., None] + squares[..., None, :] - 2 * products).reshape(*shapes.shape[:-2], -1)
    return np.sqrt(np.abs(apart.take(_FLAT_PAIRS, axis=-1)))


def turn_of(face: Landmarks) -> float:
    """Degrees between where the face points and the camera."""
    cosine = rotation(face.angles)[:, 2] @ face.position_m / math.hypot(*face.position_m)
    return math.degrees(math.acos(min(max(cosine, -1), 1)))
