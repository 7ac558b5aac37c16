"""From labelled recordings to a model."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from facs_au.aus import EYES_CLOSED
from facs_au.datasets.labelled import Recording
from facs_au.errors import InputError
from facs_au.model import OWN_LANDMARKS, Model, ModelInfo, Part
from facs_au.model.manifest import EncoderInfo
from facs_au.training.activation import fit_activation, fit_activation_without_image
from facs_au.training.features import (
    fit_displacement,
    fit_geometry_encoder,
    measure,
)
from facs_au.training.foreign import as_foreign
from facs_au.training.intensity import fit_intensity, still_intensities
from facs_au.training.samples import Samples, track_all
from facs_au.training.thresholds import hidden_below, rest_limits

MAX_FRAMES = 30_000  # for the stages after the appearance network, beside half as many that are held out
MIN_HELD_OUT = 1000  # frames; fewer are worth more in training than for choosing thresholds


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

    # Probabilities and thresholds must hold on strangers, whom the network reads worse than its own people.
    judged = held_out if held_out.any() else ~held_out
    bank = fit_intensity(samples, measured, ~held_out, seed=seed, jobs=training.jobs)
    intensity = still_intensities(bank, measured.features)
    if foreign:
        activation, thresholds = fit_activation_without_image(samples, intensity, judged)
    else:
        activation, thresholds = fit_activation(samples, measured, intensity, ~held_out, judged, seed=seed)
    if training.epochs and held_out.any():
        encoder = replace(encoder, hidden_below=hidden_below(samples[held_out], measured.in_view[held_out]))
    encoder = replace(encoder, rest_limits=rest_limits(measured.activity[judged & samples.at_rest]))
    unmeasured = (EYES_CLOSED,) * foreign
    info = replace(info, channels=bank.names, encoder=encoder, thresholds=thresholds, unmeasured=unmeasured)
    return Model(info, parts | {"intensity": bank.to_part(), "activation": activation})


def some_faces(samples: Samples, among: np.ndarray, frames: int, rng: np.random.Generator) -> np.ndarray:
    """The rows of faces drawn at random, up to this many."""
    faces = [rows for rows in samples.rows_by_face() if among[rows[0]]]
    return np.concatenate([np.empty(0, int), *(faces[index] for index in rng.permutation(len(faces)))])[:frames]


def credit_of(recordings: Sequence[Recording], earlier: Model | None = None) -> str:
    """With that of the model which is built upon."""
    credits = [earlier.info.data if earlier else "", *sorted({recording.credit for recording in recordings})]
    return "; ".join(filter(None, dict.fromkeys(credits)))


def _appearance(
    recordings: Sequence[Recording], samples: Samples, rows: np.ndarray, training: Training
) -> tuple[EncoderInfo, Part, dict[str, str | float]]:
    from facs_au.training.appearance import Plan, fit_appearance  # PyTorch is needed for nothing else
    from facs_au.training.identity import SAME_PERSON, fit_identity, identity_of

    plan, start = Plan(training.epochs), training.start
    key = hashlib.sha256(repr((plan, training.seed, [each.revision for each in recordings])).encode())
    key.update(b"" if start is None else start.part("features")["encoder"].tobytes())
    checkpoint = training.cache / f"network-{key.hexdigest()[:32]}.npz"
    network = fit_appearance(samples, rows, plan, training.seed, start, checkpoint)
    encoder, part = network.exported(identity_of(start) or fit_identity(network, samples, rows, training.seed))
    return replace(encoder, same_person=SAME_PERSON), part, asdict(plan) | {"start": training.start_name}
