"""Figures of merit for AU activation and landmarks. Labels are (frames, AUs) of 0, 1, or NaN for not coded."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from facs_au.activation.shapes import as_shapes, eye_distance


def landmark_error(points: np.ndarray, true_points: np.ndarray) -> float:
    """Mean distance between (n, 28, 2) points and the true ones, over the distance between the eyes' centres."""
    truth = as_shapes(true_points)
    return float((np.abs(as_shapes(points) - truth).mean(axis=-1) / eye_distance(truth)).mean())


def weighted_f1(labels: np.ndarray, active: np.ndarray) -> float:
    return _by_frequency(f1_score, labels, active)


def weighted_auc(labels: np.ndarray, scores: np.ndarray) -> float:
    return _by_frequency(roc_auc_score, labels, scores)


def _by_frequency(metric: Callable[..., float], labels: np.ndarray, values: np.ndarray) -> float:
    """The mean over the AUs that are both present and absent somewhere, each weighted by its occurrences."""
    total = occurrences = 0.0
    for label, value in zip(labels.T, values.T, strict=True):
        coded, present = ~np.isnan(label), np.nansum(label)
        if 0 < present < coded.sum():
            total += present * metric(label[coded].astype(bool), value[coded])
            occurrences += present
    return float(total / occurrences) if occurrences else float("nan")
