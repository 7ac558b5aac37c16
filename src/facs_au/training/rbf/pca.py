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
    few = len(x) < x.shape[1] / 2
    variances, axes = _by_svd(x, mean) if few else _by_covariance(x, mean, max_components)
    kept = min(max(int((variances > noise_floor).sum()), 1), max_components)
    return Components(mean, axes[:kept].astype(np.float32))


def _by_svd(x: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Variances and axes, strongest first. Much the quicker way while there are fewer samples than features."""
    _, values, axes = scipy.linalg.svd(x - mean, full_matrices=False)
    return values**2 / len(x), axes


def _by_covariance(x: np.ndarray, mean: np.ndarray, max_components: int) -> tuple[np.ndarray, np.ndarray]:
    d = x.shape[1]
    covariance = np.zeros((d, d))
    for start in range(0, len(x), CHUNK):
        chunk = _centred(x[start : start + CHUNK], mean)
        covariance += chunk.T @ chunk
    variances, axes = scipy.linalg.eigh(covariance / len(x), subset_by_index=(max(d - max_components, 0), d - 1))
    return variances[::-1], axes.T[::-1]


def _centred(x: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return (x - mean).astype(np.float32)
