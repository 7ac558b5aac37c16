"""Activation for landmarks that come without an image: per AU, a logistic model over the intensity alone."""

import numpy as np

from facs_au.common.logits import sigmoid

KEY = "from_intensity"  # the one array of such a model's activation part: (3, AUs)


def terms(intensity: np.ndarray) -> np.ndarray:
    """(..., AUs) to (..., 3, AUs)."""
    return np.stack([np.ones_like(intensity), np.sqrt(intensity), intensity], axis=-2)


def probability_of(weights: np.ndarray, intensity: np.ndarray) -> np.ndarray:
    return sigmoid((weights * terms(intensity)).sum(axis=-2))
