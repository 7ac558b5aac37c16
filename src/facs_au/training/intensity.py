"""Fit a model's intensity part: an RBF network for each channel, on the distances and the learned features.

A label of 0 only says that the output lies somewhere below the softplus's knee, and a photograph's label is a range.
So each target is the appearance network's own opinion, held within what the label allows: one step of censored
regression. Without a network, the targets are the labels.
"""

import numpy as np

from facs_au.aus import CHANNELS, EYES_CLOSED, MAX_INTENSITY, MOVEMENTS, RIGHT, STILL_AUS, au_of
from facs_au.common.notices import log
from facs_au.common.parallel import run_all
from facs_au.errors import InputError
from facs_au.intensity.bank import RBFBank, components
from facs_au.intensity.network import RBFNetwork
from facs_au.intensity.rbf import RBFRegressor
from facs_au.intensity.sides import LEANS
from facs_au.results import DISTANCE_COUNT
from facs_au.training.features import Measured, noise_floor
from facs_au.training.rbf.pca import principal_components
from facs_au.training.samples import ACTIVE_FROM, Samples

# By whether there are learned features, beside which the distances add little and few neurons are needed.
DISTANCE_COMPONENTS, NEURONS, SOFTNESS = {True: 32, False: 256}, {True: 48, False: 160}, {True: 0.3, False: 1e-6}
ABSENT_BELOW = 0.2  # grades
EVEN_ODDS_GRADE, GRADES_PER_LOGIT = 1.25, 0.35  # the opinion on an AU that may be absent, from its logit
MOVEMENT_ODDS = 10  # frames for each that shows a movement; among all frames, it would be lost
# Without a neutral face nobody can tell how far lids have come down, and what matters is whether they meet. So there
# the scale is set such that this share of strangers who look down read as shut, if a gain within the bounds does that.
LOWERED_READ_AS_SHUT, SHUT_FROM, LID_GAINS = 0.085, 3.0, (1.0, 1.6)
TOP_SLOPE = 0.7  # beside a neutral face, from `SHUT_FROM` on: the network aims past 5 for shut eyes, and this undoes it
LEAN_NEURONS, LEAN_RANK = 16, 4
WHOLE_CHANNELS = [index for index, name in enumerate(CHANNELS) if name.isdigit() or name in MOVEMENTS]
# The lids' gaps hardly show among the first components, and they are what grades a half-shut eye.
_LID_GAPS = (np.c_[np.triu_indices(68, 1)] == np.array([[(37, 41)], [(38, 40)], [(43, 47)], [(44, 46)]])).all(2)


def as_outputs(ranges: np.ndarray, softness: float) -> np.ndarray:
    """(..., 2) lowest and highest grades, as the range of outputs that gives them."""
    grades = np.maximum(ranges, min(ABSENT_BELOW, softness))
    outputs = grades + softness * np.log(-np.expm1(-grades / softness))
    return np.where((ranges == 0) & [True, False], -np.inf, outputs)


def fit_intensity(samples: Samples, measured: Measured, learn: np.ndarray, *, seed: int, jobs: int | None) -> RBFBank:
    """The networks learn from the rows `learn`. The others set the scale of eye closure without a neutral face."""
    grades, learned = _grades(samples), measured.logits.size > 0
    columns, softness = [each for each in WHOLE_CHANNELS if (grades[learn, each] > 0).sum() >= 2], SOFTNESS[learned]
    if not columns:
        raise InputError("no AU is present in two labelled frames or more")
    rates, floor = measured.features[learn, :DISTANCE_COUNT], noise_floor(samples, measured) or 0.0
    basis = np.asarray(principal_components(rates, floor, DISTANCE_COMPONENTS[learned]).axes)
    basis = np.vstack([basis, _LID_GAPS]) if learned else basis
    inputs = components(measured.features, basis)

    def fit(column: int) -> RBFNetwork:
        labels, au = grades[:, column], au_of(CHANNELS[column])
        rows, targets = learn & ~np.isnan(labels), labels
        if learned:
            ranges = (labels[:, None] + samples.tolerance[:, column, None] * (-1, 1)).round(4)
            ranges[ranges[:, 1] >= MAX_INTENSITY, 1] = np.inf  # the scale's end is censored as its start is
            logits = measured.logits[:, STILL_AUS.index(au)] if au else -6
            doubt = EVEN_ODDS_GRADE + GRADES_PER_LOGIT * logits
            opinion = np.where(ranges[:, 0] > 0, measured.rough[:, column], doubt)
            targets = opinion.clip(*as_outputs(ranges, softness).T)
            if au == EYES_CLOSED:
                targets = _lid_targets(targets, samples, measured, ~learn)
        most = len(rows) if au else MOVEMENT_ODDS * int((labels[rows] > 0).sum())
        regressor = RBFRegressor(max_neurons=NEURONS[learned], max_samples=most, random_state=seed)
        return regressor.fit(inputs[rows], targets[rows], samples.person[rows]).network_

    # Of learned features only the lateral ones tell a lean. The others would tell renders, whose leans are known,
    # from real faces.
    lateral = np.eye(inputs.shape[1], dtype=np.float32)[slice(len(basis), len(basis) + len(RIGHT)) if learned else ...]

    def fit_lean(au: int) -> RBFNetwork | None:
        left, right = (CHANNELS.index(f"{side}{au}") for side in "LR")
        lean, shows = grades[:, left] - grades[:, right], np.maximum(grades[:, left], grades[:, right]) >= ACTIVE_FROM
        rows = learn & shows & (samples.tolerance[:, left] == 0)
        if np.count_nonzero(lean[rows]) < 2:
            return None
        x, y, people = inputs[rows] @ lateral.T, lean[rows], samples.person[rows]
        if learned:  # the mirror images
            x, y, people = np.r_[x, -x], np.r_[y, -y], np.r_[people, people]
        regressor = RBFRegressor(metric_rank=LEAN_RANK, max_neurons=LEAN_NEURONS, random_state=seed)
        network = regressor.fit(x, y, people).network_
        return network._replace(projection=network.projection @ lateral)

    names = [CHANNELS[column] for column in columns] + list(LEANS.values())
    networks = run_all(fit, columns, "intensity", jobs) + run_all(fit_lean, list(LEANS), "sides", jobs)
    fitted = {name: network for name, network in zip(names, networks, strict=True) if network}
    return RBFBank.stack(list(fitted), list(fitted.values()), basis, softness)


def still_intensities(bank: RBFBank, features: np.ndarray) -> np.ndarray:
    """(N, len(STILL_AUS)); NaN for an AU that the bank lacks."""
    known = [str(au) in bank.names for au in STILL_AUS]
    intensity = np.full((len(features), len(STILL_AUS)), np.nan, np.float32)
    intensity[:, known] = bank.select([str(au) for au in np.compress(known, STILL_AUS)]).predict(features)
    return intensity


def _lid_targets(targets: np.ndarray, samples: Samples, measured: Measured, held_out: np.ndarray) -> np.ndarray:
    """Lowered lids keep the network's opinion. It is sure of all the shut eyes that it learned from, so the labels
    would teach that whatever it doubts is half open, and strangers' shut eyes would read so."""
    opinion, alone = measured.rough[:, CHANNELS.index(str(EYES_CLOSED))], ~measured.calibrated
    lowered = opinion[held_out & alone & samples.looks_down]
    level = np.quantile(lowered, 1 - LOWERED_READ_AS_SHUT) if len(lowered) else SHUT_FROM
    gain = np.clip(SHUT_FROM / max(level, 1e-3), *LID_GAINS)
    graded = np.minimum(opinion, SHUT_FROM + (opinion - SHUT_FROM) * TOP_SLOPE)
    return np.where(opinion >= ACTIVE_FROM, np.where(alone, gain * opinion, graded), targets)


def _grades(samples: Samples) -> np.ndarray:
    """An AU that is only ever coded as present learns one grade for that, since activation needs an intensity."""
    grades = samples.grades
    ungraded = ((grades > 0).sum(0) < 2) & np.isinf(samples.labels).any(0)
    if ungraded.any():
        names = ", ".join(np.array(CHANNELS)[ungraded])
        log.warning("the labels have no grades for AU %s, whose intensities will tell only presence", names)
    return np.where(ungraded, samples.roughly_graded().labels, grades)
