"""The paper's features: how much each of the 2278 distances between 68 points differs from the neutral face's."""

import numpy as np

from facs_au.common.head import distances

MIN_NEUTRAL_DISTANCE_M = 0.008  # closed lips and lids are next to nothing apart, and a rate against that is noise


def variation_rates(shapes: np.ndarray, neutral_shapes: np.ndarray) -> np.ndarray:
    neutral = distances(neutral_shapes)
    return (distances(shapes) - neutral) / np.maximum(neutral, MIN_NEUTRAL_DISTANCE_M)
