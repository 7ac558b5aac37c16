"""Principal components, cut where a face at rest varies as much."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

CHUNK = 4096  # rows at a time, so that no centred copy of the whole data is made


class Components(NamedTuple):
    mean: np.ndarray  # (d,)
    axes: np.ndarray | None  # (m, d), strongest first; None keeps the features as they are

    def scores(self, x: np.ndarray) -> np.ndarray:
        """(n, d) features to (n, m) float32 coordinates."""
        chunks = (_centred(x[start : start + CHUNK], self.mean) for start in range(0, len(x), CHUNK))
        return np.concatenate([chunk if self.axes is None else chunk @ self.axes.T for chunk in chunks])

    def on_features(self, projection: np.ndarray) -> np.ndarray:
        """A (k, m) projection of the scores as a (k, d) projection of the centred features."""
        return projection if self.axes is None else projection @ self.axes


def principal_components(x: np.ndarray, noise_floor: float | None, max_components: int) -> Components:
    """The components whose variance is above `noise_floor`, and at least one. None means no reduction."""
    mean = x.mean(axis=0, dtype=np.float64)
    if noise_floor is None:
        return Components(mean, None)
    d = x.shape[1]
    covariance = np.zeros((d, d))
    for start in range(0, len(x), CHUNK):
        chunk = _centred(x[start : start + CHUNK], mean)
        covariance += chunk.T @ chunk
    variances, axes = scipy.linalg.eigh(covariance / len(x), subset_by_index=(max(d - max_components, 0), d - 1))
    kept = max(int((variances > noise_floor).sum()), 1)
    return Components(mean, axes.T[::-1][:kept].astype(np.float32))


def _centred(x: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return (x - mean).astype(np.float32)
