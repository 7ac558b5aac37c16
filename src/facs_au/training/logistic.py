"""Small logistic models, one per AU, that weigh a few pieces of evidence."""

import numpy as np
from sklearn.linear_model import LogisticRegression

CASE_WEIGHT = 10.0  # against the penalty, whose own parameter has another name from scikit-learn 1.10 on
SHARED_SCALE = 0.03


def fit_logistic(
    cases: np.ndarray,
    active: np.ndarray,
    made_up: np.ndarray,
    made_up_active: np.ndarray,
    shared: np.ndarray | None = None,
) -> np.ndarray:
    """(k, AUs) weights from (n, k, AUs) evidence and (n, AUs) labels. Cases with a NaN are left out.

    The few (m, k) made-up cases go with every AU's own, and carry an AU that the data hardly or never show.
    `shared` is (n, j) further evidence that is the same for all AUs. Its j weights come last, and are kept small.
    """
    weights, shared = [], np.empty((len(cases), 0)) if shared is None else shared * SHARED_SCALE
    made_up = np.pad(made_up, [(0, 0), (0, shared.shape[1])])
    for evidence, labels in zip(cases.transpose(2, 0, 1), active.T, strict=True):
        known = np.isfinite(evidence).all(axis=1) & np.isfinite(labels)
        model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
        rows = np.vstack([np.c_[evidence[known], shared[known]], made_up], dtype=np.float64)
        model.fit(rows, np.r_[labels[known], made_up_active], np.full(len(rows), CASE_WEIGHT))
        weights.append(model.coef_[0])
    scales = np.repeat([1, SHARED_SCALE], [cases.shape[1], shared.shape[1]])
    return (np.column_stack(weights) * scales[:, None]).astype(np.float32)
