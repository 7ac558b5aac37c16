"""Fit a model's activation part: the cascade from the tracked landmarks, then the published probability."""

import numpy as np

from facs_au.activation.calibration import evidence
from facs_au.activation.descriptor import COMPACT
from facs_au.activation.part import to_part
from facs_au.activation.shapes import LANDMARKS, as_shapes, posed_neutral
from facs_au.aus import MAX_INTENSITY, STILL_AUS
from facs_au.model import Part
from facs_au.training.cascade import Design, fit_cascade
from facs_au.training.faces import Faces
from facs_au.training.logistic import fit_logistic
from facs_au.training.samples import Samples

MAX_FRAMES = 20_000
DESIGN = Design(COMPACT, stages=2)  # tracked landmarks start so near that later stages only add noise and time
START_SPREAD = 0.025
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
    truth, starts = (as_shapes(points[:, LANDMARKS]) for points in (samples.true_crop_points[rows], tracked))
    faces = Faces(samples.person[rows], samples.views[rows], truth, starts, np.array(references), active)
    trained = fit_cascade(faces.augmented(1, START_SPREAD, rng), DESIGN, rng)

    intensity = intensity[rows, : len(STILL_AUS)].clip(0, MAX_INTENSITY)
    from_cascade = trained.probability[: len(rows)]
    cases = np.array(list(map(evidence, from_cascade, intensity, turns, (features[row] for row in rows))))
    grades = np.linspace(0, 3, 40, dtype=np.float32)
    intensity_alone = evidence(np.zeros_like(grades), grades, 0, np.zeros(1)).T
    return to_part(trained.cascade, fit_logistic(cases, active, intensity_alone, grades >= ACTIVE_FROM))
