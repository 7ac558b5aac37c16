"""The published probability: per AU, a logistic model over the cascade's output, the intensity and the pose.

An AU's evidence holds no other AU's intensity, so its probability is the same whichever AUs are being estimated.
"""

import numpy as np

from facs_au.common.logits import sigmoid
from facs_au.features.distances import DISTANCE_COUNT

EVIDENCE = ("constant", "root of intensity", "intensity", "cascade", "turn", "movement")


def evidence(cascade: np.ndarray, intensity: np.ndarray, turn: float, features: np.ndarray) -> np.ndarray:
    """(len(EVIDENCE), AUs) for one face. Movement is how far the whole face is from the person's neutral one."""
    rates = features[:DISTANCE_COUNT]
    rows = np.empty((len(EVIDENCE), len(cascade)), np.float32)
    rows[0], rows[1], rows[2], rows[3], rows[4] = 1, np.sqrt(intensity), intensity, cascade, turn
    rows[5] = (float(rates @ rates) / len(rates)) ** 0.25
    return rows


def calibrated(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Weights and (..., len(EVIDENCE), AUs) evidence to (..., AUs) probabilities."""
    return sigmoid((weights * rows).sum(axis=-2))
