"""Ridge regression over thousands of values that also tells what it would predict for people it has not seen."""

import numpy as np
import scipy.linalg
from sklearn.model_selection import GroupKFold

from facs_au.activation.cascade import Regressor

FOLDS = 3
PENALTY = 80.0  # in an input's variance, and growing with the root of the number of rows


class CrossRidge:
    """Factorises the (n, d) inputs once on all rows and once without each fold of people, for any targets."""

    def __init__(self, inputs: np.ndarray, person: np.ndarray) -> None:
        self._folds = _folds(person)
        self._mean = inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._blocks = [inputs[rows] - self._mean for rows in self._folds]
        grams = [scipy.linalg.blas.ssyrk(1.0, block.T, lower=True) for block in self._blocks]
        whole = grams[0].copy(order="F")
        for gram in grams[1:]:
            whole += gram
        whole[np.diag_indices_from(whole)] += PENALTY * np.trace(whole) / len(whole) / len(inputs) ** 0.5 + 1e-3
        self._factors = [_cholesky(np.subtract(whole, gram, out=gram)) for gram in grams]
        self._whole = _cholesky(whole)

    def fit(self, targets: np.ndarray) -> tuple[Regressor, np.ndarray]:
        """The regressor for (n, k) targets, and each row's prediction by the fit that left its fold out."""
        level = targets.mean(axis=0, dtype=np.float64).astype(np.float32)
        overlaps = [block.T @ (targets[rows] - level) for block, rows in zip(self._blocks, self._folds, strict=True)]
        whole, predictions = np.add.reduce(overlaps), np.empty(targets.shape, np.float32)
        for rows, block, factor, overlap in zip(self._folds, self._blocks, self._factors, overlaps, strict=True):
            predictions[rows] = block @ scipy.linalg.cho_solve(factor, whole - overlap, check_finite=False) + level
        weights = scipy.linalg.cho_solve(self._whole, whole, check_finite=False).T.copy()
        return Regressor(weights, level - weights @ self._mean), predictions


def _folds(person: np.ndarray) -> list[np.ndarray]:
    """The rows of each fold. A lone person's are cut into stretches instead."""
    people = len(np.unique(person))
    if people < 2:
        return np.array_split(np.arange(len(person)), min(FOLDS, len(person)))
    return [rows for _, rows in GroupKFold(min(FOLDS, people)).split(person, groups=person)]


def _cholesky(matrix: np.ndarray) -> tuple[np.ndarray, bool]:
    return scipy.linalg.cho_factor(matrix, lower=True, overwrite_a=True, check_finite=False)
