"""Small logistic models, one per AU, that weigh a few pieces of evidence."""

import numpy as np
from sklearn.linear_model import LogisticRegression


def fit_logistic(cases: np.ndarray, active: np.ndarray, made_up: np.ndarray, made_up_active: np.ndarray) -> np.ndarray:
    """(k, AUs) weights from (n, k, AUs) evidence and (n, AUs) labels. Cases with a NaN are left out.

    The few (m, k) made-up cases go with every AU's own, and carry an AU that the data hardly or never show.
    """
    weights = []
    for evidence, labels in zip(cases.transpose(2, 0, 1), active.T, strict=True):
        known = np.isfinite(evidence).all(axis=1) & np.isfinite(labels)
        model = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
        model.fit(np.vstack([evidence[known], made_up], dtype=np.float64), np.r_[labels[known], made_up_active])
        weights.append(model.coef_[0])
    return np.column_stack(weights).astype(np.float32)
