"""From labelled recordings to a model."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from facs_au.aus import CHANNELS, EYES_CLOSED, STILL_AUS
from facs_au.common.notices import log
from facs_au.common.parallel import run_all
from facs_au.datasets.labelled import Recording
from facs_au.errors import InputError
from facs_au.intensity.bank import RBFBank, components
from facs_au.intensity.rbf import RBFRegressor
from facs_au.model import OWN_LANDMARKS, Model, ModelInfo, Part
from facs_au.model.manifest import EncoderInfo
from facs_au.results import DISTANCE_COUNT
from facs_au.training.activation import fit_activation, fit_activation_without_image
from facs_au.training.features import (
    Measured,
    fit_displacement,
    fit_geometry_encoder,
    measure,
    noise_floor,
)
from facs_au.training.foreign import as_foreign
from facs_au.training.rbf.pca import principal_components
from facs_au.training.samples import Samples, track_all
from facs_au.training.thresholds import hidden_below, rest_limits

MAX_FRAMES = 30_000  # for the stages after the appearance network, beside half as many that are held out
MIN_HELD_OUT = 1000  # frames; fewer are worth more in training than for choosing thresholds
# With a network, the distances add little, and few neurons are needed.
DISTANCE_COMPONENTS, NEURONS = {True: 32, False: 256}, {True: 48, False: 160}


@dataclass(frozen=True)
class Training:
    cache: Path
    seed: int
    epochs: float  # of the appearance network; 0 gives the paper's geometry-only model
    jobs: int | None = None
    landmarks: str = OWN_LANDMARKS  # the tracker that the model is for; another's gives no images
    start: Model | None = None  # its appearance network is trained further, instead of a new one
    start_name: str = ""


def train(recordings: Sequence[Recording], training: Training) -> Model:
    samples, seed = track_all(recordings, training.cache, training.jobs), training.seed
    if not samples.at_rest.any():
        raise InputError("no labelled frame shows a face at rest, and the features are measured against one")
    if foreign := training.landmarks != OWN_LANDMARKS:
        samples = as_foreign(samples, np.random.default_rng(seed))
    held_out = samples.held_out
    held_out &= MIN_HELD_OUT <= held_out.sum() < len(samples) / 2
    recipe: dict[str, str | float] = {"seed": seed, "frames": len(samples), "held_out_frames": int(held_out.sum())}
    if training.epochs:
        encoder, features, plan = _appearance(recordings, samples, ~held_out, training)
        recipe |= plan

    rng = np.random.default_rng(seed)
    rows = np.r_[some_faces(samples, ~held_out, MAX_FRAMES, rng), some_faces(samples, held_out, MAX_FRAMES // 2, rng)]
    samples, held_out = samples[rows], held_out[rows]
    if not training.epochs:
        encoder, features = fit_geometry_encoder(samples)
    info = ModelInfo((), training.landmarks, credit_of(recordings, training.start), encoder, recipe=recipe)
    parts = {"features": features | {"displacement": fit_displacement(samples)}}
    measured = measure(Model(info, parts), samples, seed=seed, jobs=training.jobs)

    bank = fit_intensity(samples[~held_out], measured.at(~held_out), training)
    intensity = still_intensities(bank, measured.features)
    # Thresholds and probabilities must hold on strangers, whom the network reads worse than its own people.
    judged = held_out if held_out.any() else ~held_out
    if foreign:
        activation, thresholds = fit_activation_without_image(samples, intensity, judged)
    else:
        activation, thresholds = fit_activation(samples, measured, intensity, ~held_out, judged, seed=seed)
    if training.epochs and held_out.any():
        encoder = replace(encoder, hidden_below=hidden_below(samples[held_out], measured.in_view[held_out]))
    encoder = replace(encoder, rest_limits=rest_limits(measured.activity[judged & samples.at_rest]))
    info = replace(info, encoder=encoder)
    info = replace(info, channels=bank.names, thresholds=thresholds, unmeasured=(EYES_CLOSED,) * foreign)
    return Model(info, parts | {"intensity": bank.to_part(), "activation": activation})


def some_faces(samples: Samples, among: np.ndarray, frames: int, rng: np.random.Generator) -> np.ndarray:
    """The rows of faces drawn at random, up to this many."""
    faces = [rows for rows in samples.rows_by_face() if among[rows[0]]]
    return np.concatenate([np.empty(0, int), *(faces[index] for index in rng.permutation(len(faces)))])[:frames]


def fit_intensity(samples: Samples, measured: Measured, training: Training, **options: Any) -> RBFBank:
    """The distances' principal components, cut at their noise, and the learned features go into each AU's network."""
    grades, learned = _intensity_labels(samples, measured), bool(training.epochs)
    columns = np.flatnonzero((grades > 0).sum(0) >= 2)
    if not len(columns):
        raise InputError("no AU is present in two labelled frames or more")
    rates, floor = measured.features[:, :DISTANCE_COUNT], noise_floor(samples, measured) or 0.0
    basis = np.asarray(principal_components(rates, floor, DISTANCE_COMPONENTS[learned]).axes)
    inputs = components(measured.features, basis)

    def fit(column: int) -> RBFRegressor:
        coded = ~np.isnan(grades[:, column])
        regressor = RBFRegressor(max_neurons=NEURONS[learned], random_state=training.seed).set_params(**options)
        return regressor.fit(inputs[coded], grades[coded, column], samples.person[coded])

    networks = [each.network_ for each in run_all(fit, columns.tolist(), "intensity", training.jobs)]
    return RBFBank.stack([CHANNELS[column] for column in columns], networks, basis)


def still_intensities(bank: RBFBank, features: np.ndarray) -> np.ndarray:
    """(N, len(STILL_AUS)); NaN for an AU that the bank lacks."""
    known = [str(au) in bank.names for au in STILL_AUS]
    intensity = np.full((len(features), len(STILL_AUS)), np.nan, np.float32)
    intensity[:, known] = bank.select([str(au) for au in np.compress(known, STILL_AUS)]).predict(features)
    return intensity


def credit_of(recordings: Sequence[Recording], earlier: Model | None = None) -> str:
    """With that of the model which is built upon."""
    credits = [earlier.info.data if earlier else "", *sorted({recording.credit for recording in recordings})]
    return "; ".join(filter(None, dict.fromkeys(credits)))


def _intensity_labels(samples: Samples, measured: Measured) -> np.ndarray:
    """Where a label is a range, the grade is the network's own, held within it.

    An AU that is only ever coded as present learns one grade for that, since activation needs an intensity."""
    grades = samples.grades
    ungraded = ((grades > 0).sum(0) < 2) & np.isinf(samples.labels).any(0)
    if ungraded.any():
        names = ", ".join(np.array(CHANNELS)[ungraded])
        log.warning("the labels have no grades for AU %s, whose intensities will tell only presence", names)
    grades = np.where(ungraded, samples.roughly_graded().labels, grades)
    return measured.rough.clip(grades - samples.tolerance, grades + samples.tolerance)


def _appearance(
    recordings: Sequence[Recording], samples: Samples, rows: np.ndarray, training: Training
) -> tuple[EncoderInfo, Part, dict[str, str | float]]:
    from facs_au.training.appearance import Plan, fit_appearance  # PyTorch is needed for nothing else
    from facs_au.training.identity import SAME_PERSON, fit_identity

    plan, start = Plan(training.epochs), training.start.part("features")["encoder"] if training.start else None
    key = hashlib.sha256(repr((plan, training.seed, [each.revision for each in recordings])).encode())
    key.update(b"" if start is None else start.tobytes())
    checkpoint = training.cache / f"network-{key.hexdigest()[:32]}.npz"
    network = fit_appearance(samples, rows, plan, training.seed, start, checkpoint)
    encoder, part = network.exported(fit_identity(network, samples, rows, training.seed))
    return replace(encoder, same_person=SAME_PERSON), part, asdict(plan) | {"start": training.start_name}
