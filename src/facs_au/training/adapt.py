"""Train on top of a model. Its appearance network and cascade stay; its intensities and probabilities are corrected.

Each change is first tried on people who were held out of it, and is kept only if they gain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.special import expit, logit
from sklearn.model_selection import GroupKFold

from facs_au.activation.calibration import calibrated, with_intensity
from facs_au.activation.part import from_part
from facs_au.activation.stage import decide
from facs_au.aus import CHANNELS, STILL_AUS
from facs_au.datasets.labelled import Recording
from facs_au.errors import InputError
from facs_au.intensity.bank import RBFBank, as_grades, components
from facs_au.intensity.rbf import RBFRegressor
from facs_au.intensity.sides import LEANS
from facs_au.landmarks.finder import check_source
from facs_au.model import OWN_LANDMARKS, Model
from facs_au.training.activation import active_labels, evidence_of
from facs_au.training.features import measure
from facs_au.training.intensity import WHOLE_CHANNELS, as_outputs, still_intensities
from facs_au.training.logistic import fit_logistic
from facs_au.training.pipeline import MAX_FRAMES, Training, credit_of, some_faces
from facs_au.training.rbf.correction import corrected, squared_errors
from facs_au.training.samples import track_all

FOLDS = 4
MIN_EXAMPLES = 5  # of an AU; with fewer, the base's answers for it stay as they are
LEAST_ERROR_GAIN, LEAST_F1_GAIN = 0.05, 0.01  # a share of the squared error; F1
MOST_FALSE_RISE = 0.01  # in the share of resting faces that are active
# A few people cannot show how other people rest, so with fewer an AU never turns active more readily than before.
PEOPLE_TO_LOWER_A_THRESHOLD = 20
BASE_CASES = 4  # per logit from -6 to 6: how many frames the base's own probabilities count for


class Change(NamedTuple):
    """One AU's figure on held-out people. measure: "squared error" of the intensity, or "F1" of the activation."""

    channel: str
    measure: str
    before: float
    after: float
    kept: bool


def adapt(base: Model, recordings: Sequence[Recording], training: Training) -> tuple[Model, list[Change]]:
    check_source(base.info.landmark_source, OWN_LANDMARKS)
    samples, rng = track_all(recordings, training.cache, training.jobs), np.random.default_rng(training.seed)
    samples = samples[some_faces(samples, np.ones(len(samples), bool), MAX_FRAMES, rng)]
    if (people := len(np.unique(samples.person))) < 2:
        raise InputError("a change is judged on people who are held out, so --base needs two people or more")
    splits = GroupKFold(min(FOLDS, people)).split(samples.person, groups=samples.person)
    folds = [np.isin(np.arange(len(samples)), rows) for _, rows in splits]
    measured = measure(base, samples, seed=training.seed, jobs=training.jobs)

    bank, ranges = RBFBank.from_part(base.part("intensity")), samples.grade_ranges
    networks, inputs = dict(zip(bank.names, bank.networks(), strict=True)), components(measured.features, bank.basis)
    before = still_intensities(bank, measured.features)
    after, changes = before.copy(), []
    for column in np.flatnonzero((samples.grades > samples.tolerance).sum(0) >= MIN_EXAMPLES):
        name, rows = CHANNELS[column], ~np.isnan(samples.grades[:, column])
        if name not in networks and column not in WHOLE_CHANNELS:  # such a side follows its AU
            continue
        x, grades = inputs[rows], ranges[rows, column]
        wanted = as_outputs(grades, bank.softness)
        if name not in networks:  # an AU that the base lacks
            targets = np.where(grades[:, 0] > 0, wanted.mean(1), -3 * bank.softness)
            regressor = RBFRegressor(random_state=training.seed).fit(x, targets, samples.person[rows])
            networks[name] = regressor.network_
            continue
        network, answers = corrected(networks[name], x, wanted, [fold[rows] for fold in folds], rng)
        usual, answers = (as_grades(each, bank.softness) for each in (networks[name].predict(x), answers))
        old, new = (float(squared_errors(each, grades).mean()) for each in (usual, answers))
        changes.append(Change(name, "squared error", old, new, new < (1 - LEAST_ERROR_GAIN) * old))
        if changes[-1].kept:
            networks[name] = network
            if column < len(STILL_AUS):
                after[rows, column] = answers
    names = [name for name in (*CHANNELS, *LEANS.values()) if name in networks]
    bank = RBFBank.stack(names, [networks[name] for name in names], bank.basis, bank.softness)

    cascade, weights = from_part(base.part("activation"), len(base.info.thresholds))
    cases, active = evidence_of(cascade, samples, measured, before), active_labels(samples.labels, samples.tolerance)
    thresholds = np.array(list(base.info.thresholds.values()))
    was_active = decide(calibrated(weights, cases) >= thresholds, before)
    logits = logit(calibrated(weights, with_intensity(cases, after)).clip(1e-6, 1 - 1e-6))
    for column in np.flatnonzero(np.minimum((active == 1).sum(0), (active == 0).sum(0)) >= MIN_EXAMPLES):
        given, truth, threshold = logits[:, column], active[:, column], logit(thresholds[column])
        if np.isnan(given).any():
            continue
        lenient, likely = people >= PEOPLE_TO_LOWER_A_THRESHOLD, np.empty(len(given), bool)
        for fold in folds:
            shift, stretch = _recalibration(given[~fold], truth[~fold], threshold, lenient=lenient)
            likely[fold] = shift + stretch * given[fold] >= threshold
        states = was_active[:, column], decide(likely, after[:, column])
        old, new = (_f1(each, truth) for each in states)
        false_rise = np.subtract(*(each[samples.at_rest].sum() for each in states[::-1]))
        kept = new >= old + LEAST_F1_GAIN and false_rise <= MOST_FALSE_RISE * samples.at_rest.sum()
        changes.append(Change(CHANNELS[column], "F1", old, new, bool(kept)))
        if kept:
            shift, stretch = _recalibration(given, truth, threshold, lenient=lenient)
            weights[:, column] *= stretch
            weights[0, column] += shift

    recipe = {"base": training.start_name, "seed": training.seed, "frames": len(samples)}
    info = replace(base.info, channels=bank.names, data=credit_of(recordings, base), recipe=recipe)
    parts = {"intensity": bank.to_part(), "activation": base.part("activation") | {"calibration": weights}}
    return Model(info, base.parts | parts), changes


def _recalibration(logits: np.ndarray, truth: np.ndarray, threshold: float, *, lenient: bool) -> tuple[float, float]:
    """The shift and the stretch of an AU's logit that fit the labels, and put its best F1 at the threshold."""
    grid, shares = (axis.ravel() for axis in np.meshgrid(np.arange(-6, 7), (np.arange(BASE_CASES) + 0.5) / BASE_CASES))
    cases = np.stack([np.ones_like(logits), logits], axis=1)[..., None]
    _, stretch = fit_logistic(cases, truth[:, None], np.c_[np.ones_like(grid), grid], shares < expit(grid))[:, 0]
    stretch, cuts = max(stretch, 0.1), threshold + np.linspace(-4 * lenient, 4, 33)
    scores = np.array([_f1(logits >= cut, truth) for cut in cuts])
    cut = cuts[np.convolve(np.pad(scores, 2, "edge"), np.ones(5), "valid").argmax()]
    return float(threshold - stretch * cut), float(stretch)


def _f1(states: np.ndarray, truth: np.ndarray) -> float:
    return float(2 * states[truth == 1].sum() / max(states[~np.isnan(truth)].sum() + (truth == 1).sum(), 1))
