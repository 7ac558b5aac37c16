"""Fit a model's activation part: the cascade from the tracked landmarks, then the published probability."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from facs_au.activation.calibration import evidence
from facs_au.activation.descriptor import COMPACT
from facs_au.activation.part import to_part
from facs_au.activation.shapes import LANDMARKS, as_shapes, posed_neutral
from facs_au.aus import MAX_INTENSITY, STILL_AUS
from facs_au.model import Part
from facs_au.training.cascade import Faces, Multipliers, fit_cascade, perturbed_starts
from facs_au.training.samples import Samples

MAX_FRAMES = 20_000
STARTS, START_SPREAD = 2, 0.025
ACTIVE_FROM = 1.0  # grade A


def active_labels(labels: np.ndarray) -> np.ndarray:
    """(n, len(CHANNELS)) grades to (n, len(STILL_AUS)) of 0, 1, or NaN for not coded."""
    grades = labels[:, : len(STILL_AUS)]
    return np.where(np.isnan(grades), np.nan, grades >= ACTIVE_FROM).astype(np.float32)


def fit_activation(
    samples: Samples, features: np.ndarray, neutral_shapes: np.ndarray, intensity: np.ndarray, *, seed: int
) -> Part:
    """The three arrays hold, per sample, what the earlier stages give: (n, d), (n, 68, 3) and (n, len(CHANNELS))."""
    rng = np.random.default_rng(seed)
    rows = np.sort(rng.permutation(len(features))[:MAX_FRAMES])
    tracked, active = samples.crop_points[rows], active_labels(samples.labels[rows])
    references, turns = zip(*map(posed_neutral, neutral_shapes[rows], tracked), strict=True)
    truth = as_shapes(samples.true_crop_points[rows][:, LANDMARKS])
    faces = Faces(samples.person[rows], samples.crop[rows], truth, np.array(references), active)
    starts = perturbed_starts(as_shapes(tracked[:, LANDMARKS]), STARTS, START_SPREAD, rng)
    trained = fit_cascade(faces, starts, COMPACT, Multipliers(), rng)

    intensity = intensity[rows, : len(STILL_AUS)].clip(0, MAX_INTENSITY)
    cases = np.array(list(map(evidence, trained.probability, intensity, turns, (features[row] for row in rows))))
    weights = [fit_calibration(cases[:, :, au], active[:, au]) for au in range(len(STILL_AUS))]
    return to_part(trained.cascade, np.column_stack(weights).astype(np.float32))


def fit_calibration(cases: np.ndarray, active: np.ndarray) -> np.ndarray:
    """One AU's weights from (n, len(EVIDENCE)) cases.

    A few made-up cases in which the intensity alone decides carry an AU that the data hardly or never show.
    """
    grades = np.linspace(0, 3, 40, dtype=np.float32)
    made_up = evidence(np.zeros_like(grades), grades, 0, np.zeros(1)).T
    known = np.isfinite(cases).all(axis=1) & np.isfinite(active)
    model = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    model.fit(np.vstack([cases[known], made_up], dtype=np.float64), np.r_[active[known], grades >= ACTIVE_FROM])
    return model.coef_[0]
