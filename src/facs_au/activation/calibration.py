"""The published probability: per AU, a logistic model over the cascade's output, the intensity and the pose.

An AU's evidence holds no other AU's intensity, so its probability is the same whichever AUs are being estimated.
"""

import numpy as np
from numpy.typing import ArrayLike

from facs_au.common.logits import sigmoid

EVIDENCE = ("constant", "root of intensity", "intensity", "cascade", "turn", "movement", "logit of cascade")
SUREST = 1e-4


def evidence(cascade: np.ndarray, intensity: np.ndarray, turn: ArrayLike, movement: ArrayLike) -> np.ndarray:
    """(len(EVIDENCE), AUs) for one face. Movement is the size of the distances' variation rates."""
    rows = np.empty((len(EVIDENCE), len(cascade)), np.float32)
    rows[0], rows[1], rows[2], rows[3], rows[4] = 1, np.sqrt(intensity), intensity, cascade, turn
    rows[5] = movement
    rows[6] = np.log((cascade + SUREST) / (1 + SUREST - cascade))
    return rows


def with_intensity(rows: np.ndarray, intensity: np.ndarray) -> np.ndarray:
    """A copy of (n, len(EVIDENCE), AUs) evidence for other (n, AUs) intensities."""
    rows = rows.copy()
    rows[:, 1], rows[:, 2] = np.sqrt(intensity), intensity
    return rows


def calibrated(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Weights and (..., len(EVIDENCE), AUs) evidence to (..., AUs) probabilities."""
    return sigmoid((weights * rows).sum(axis=-2))
