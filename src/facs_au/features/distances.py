"""The paper's features: how much each of the 2278 distances between 68 points differs from the neutral face's."""

import math

import numpy as np

from facs_au.results import Landmarks
from facs_au.rigid import rotation

PAIRS = np.triu_indices(68, 1)
DISTANCE_COUNT = len(PAIRS[0])
MIN_NEUTRAL_DISTANCE_M = 0.008  # closed lips and lids are next to nothing apart, and a rate against that is noise
STABLE = [0, 1, 15, 16, 27, 28, 29, 30, 33, 36, 39, 42, 45]
STABLE_RADIUS_M = 0.055  # their RMS distance from their centre on an average head
_FLAT_PAIRS = np.ravel_multi_index(PAIRS, (68, 68))


def head_shape(face: Landmarks) -> np.ndarray:
    """(68, 3) in the head's frame, centred and scaled by points that expressions do not move."""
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


def variation_rates(shapes: np.ndarray, neutral_shapes: np.ndarray) -> np.ndarray:
    neutral = distances(neutral_shapes)
    return (distances(shapes) - neutral) / np.maximum(neutral, MIN_NEUTRAL_DISTANCE_M)
