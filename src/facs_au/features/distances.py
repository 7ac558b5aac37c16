"""The paper's features: how much each of the 2278 distances between 68 points differs from the neutral face's."""


import numpy as np

PAIRS = np.triu_indices(68, 1)
DISTANCE_COUNT = len(PAIRS[0])
MIN_NEUTRAL_DISTANCE_M = 0.008  # closed lips and lids are next to nothing apart, and a rate against that is noise
_FLAT_PAIRS = np.ravel_multi_index(PAIRS, (68, 68))


def distances(shapes: np.ndarray) -> np.ndarray:
    """(..., 68, 3) -> (..., 2278)."""
    products = shapes @ shapes.swapaxes(-1, -2)
    squares = products.diagonal(0, -2, -1)
    apart = (squares[..., None] + squares[..., None, :] - 2 * products).reshape(*shapes.shape[:-2], -1)
    return np.sqrt(np.abs(apart.take(_FLAT_PAIRS, axis=-1)))


def variation_rates(shapes: np.ndarray, neutral_shapes: np.ndarray) -> np.ndarray:
    neutral = distances(neutral_shapes)
    return (distances(shapes) - neutral) / np.maximum(neutral, MIN_NEUTRAL_DISTANCE_M)
