"""Fit a model's activation part: the cascade from the tracked landmarks, then the published probability."""

import numpy as np

from facs_au.activation import without_image
from facs_au.activation.calibration import calibrated, evidence
from facs_au.activation.cascade import Cascade
from facs_au.activation.descriptor import COMPACT
from facs_au.activation.part import to_part
from facs_au.activation.reader import CascadeReader
from facs_au.activation.shapes import LANDMARKS, as_shapes, posed_neutral
from facs_au.aus import STILL_AUS
from facs_au.model import Part
from facs_au.results import DISTANCE_COUNT
from facs_au.training.cascade import Design, fit_cascade
from facs_au.training.faces import Faces
from facs_au.training.features import Measured
from facs_au.training.logistic import fit_logistic
from facs_au.training.samples import ACTIVE_FROM, Samples
from facs_au.training.thresholds import activation_thresholds

DESIGN = Design(COMPACT, stages=2)  # tracked landmarks start so near that later stages only add noise and time
START_SPREAD = 0.025
MIRRORED_BELOW = 10_000  # frames
_GRADES = np.linspace(0, 3, 40, dtype=np.float32)  # made-up cases, which carry an AU that the data hardly show


def active_labels(labels: np.ndarray, tolerance: np.ndarray | float = 0) -> np.ndarray:
    """(n, len(CHANNELS)) grades to (n, len(STILL_AUS)) of 0, 1, or NaN where the label does not settle it."""
    low, high = (each[:, : len(STILL_AUS)].round(4) for each in (labels - tolerance, labels + tolerance))
    return np.select([low >= ACTIVE_FROM, high < ACTIVE_FROM], [1, 0], np.nan).astype(np.float32)


def fit_activation(
    samples: Samples, measured: Measured, intensity: np.ndarray, learn: np.ndarray, judge: np.ndarray, *, seed: int
) -> tuple[Part, dict[int, float]]:
    """The part and the thresholds. The cascade learns from the rows `learn`, and the probability from `judge`."""
    rng, faces = np.random.default_rng(seed), cascade_faces(samples[learn], measured.at(learn))
    cascade = fit_cascade(faces.augmented(int(learn.sum() < MIRRORED_BELOW), START_SPREAD, rng), DESIGN, rng)
    samples = samples[judge]
    cases = evidence_of(cascade, samples, measured.at(judge), intensity[judge])
    intensity_alone = evidence(np.full_like(_GRADES, 0.5), _GRADES, 0, 0).T
    active = active_labels(samples.labels, samples.tolerance)
    weights = fit_logistic(cases, active, intensity_alone, _GRADES >= ACTIVE_FROM)
    return to_part(cascade, weights), activation_thresholds(calibrated(weights, cases), active, samples)


def fit_activation_without_image(
    samples: Samples, intensity: np.ndarray, judge: np.ndarray
) -> tuple[Part, dict[int, float]]:
    samples, intensity = samples[judge], intensity[judge]
    active, made_up = active_labels(samples.labels, samples.tolerance), without_image.terms(_GRADES).T
    weights = fit_logistic(without_image.terms(intensity), active, made_up, _GRADES >= ACTIVE_FROM)
    thresholds = activation_thresholds(without_image.probability_of(weights, intensity), active, samples)
    return {without_image.KEY: weights}, thresholds


def cascade_faces(samples: Samples, measured: Measured) -> Faces:
    """Where the true landmarks are not known, they are the tracked ones, moved as the known ones are on average."""
    tracked = samples.crop_points
    truth, starts = (as_shapes(points[:, LANDMARKS]) for points in (samples.true_crop_points, tracked))
    if (known := (truth != starts).any(1)).any():
        truth[~known] += (truth - starts)[known].mean(0)
    posed = [posed_neutral(*each)[0] for each in zip(measured.neutral_shapes, tracked, strict=True)]
    references = np.array(posed, np.float32).view(np.complex64)
    active = active_labels(samples.labels, samples.tolerance)
    learned = measured.features[:, DISTANCE_COUNT:]
    return Faces(samples.person, samples.views, truth, starts, references, active, learned)


def evidence_of(cascade: Cascade, samples: Samples, measured: Measured, intensity: np.ndarray) -> np.ndarray:
    """(N, len(EVIDENCE), AUs), as the activation stage gathers it."""
    read, cases = CascadeReader(cascade), []
    for row, (grades, *own) in enumerate(zip(intensity, measured.neutral_shapes, measured.features, strict=True)):
        probability, turn, movement, _ = read(samples.landmarks(row), *own)
        cases.append(evidence(probability, grades, turn, movement))
    return np.array(cases)
