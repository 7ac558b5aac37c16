"""From labelled recordings to a model."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facs_au.aus import CHANNELS
from facs_au.datasets.labelled import Recording
from facs_au.errors import InputError
from facs_au.files import read_archive, write_archive
from facs_au.intensity.bank import RBFBank
from facs_au.intensity.rbf import fit_networks
from facs_au.model import Model, ModelInfo, Part
from facs_au.training.activation import fit_activation
from facs_au.training.features import fit_shape_maps, measure, noise_floor
from facs_au.training.samples import Samples, track_all

LANDMARK_SOURCE = "mediapipe"
HELD_OUT_EVERY = 8  # the appearance network does not see every eighth family
MAX_FRAMES = 40_000  # for the stages after it
CALIBRATED_SHARE = 0.6


@dataclass(frozen=True)
class Training:
    cache: Path
    seed: int
    epochs: float  # of the appearance network; 0 gives the paper's geometry-only model
    jobs: int | None = None


def train(recordings: Sequence[Recording], training: Training) -> Model:
    samples = track_all(recordings, training.cache, training.jobs)
    if not samples.at_rest.any():
        raise InputError("no labelled frame shows a face at rest, and the features are measured against one")
    families = np.unique(samples.person)
    held_out = np.isin(samples.person, families[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY])
    features = _appearance(recordings, samples[~held_out], training) if training.epochs else {}

    # The later stages must learn how far to trust the network on strangers, so those come first.
    rng = np.random.default_rng(training.seed)
    faces = sorted(samples.rows_by_face(), key=lambda rows: rng.random() - (bool(features) and held_out[rows[0]]))
    samples = samples[np.concatenate(faces)[:MAX_FRAMES]]
    features |= fit_shape_maps(samples, with_activity=not features)
    measured = measure(features, samples, calibrated_share=CALIBRATED_SHARE, seed=training.seed, jobs=training.jobs)

    learnable = (samples.labels > 0).sum(0) >= 2
    if not learnable.any():
        raise InputError("no AU is present in two labelled frames or more")
    names = [name for name, keep in zip(CHANNELS, learnable, strict=True) if keep]
    floor = noise_floor(samples, measured)
    networks = fit_networks(
        measured.features, samples.labels[:, learnable], samples.person, floor, random_state=training.seed
    )
    bank = RBFBank.from_networks(names, networks)
    intensity = np.full_like(samples.labels, np.nan)
    intensity[:, learnable] = bank.predict(measured.features)
    activation = fit_activation(samples, measured.features, measured.neutral_shapes, intensity, seed=training.seed)
    credit = "; ".join(sorted({recording.credit for recording in recordings if recording.credit}))
    parts = {"features": features, "intensity": bank.to_part(), "activation": activation}
    return Model(ModelInfo(tuple(names), LANDMARK_SOURCE, credit), parts)


def _appearance(recordings: Sequence[Recording], samples: Samples, training: Training) -> Part:
    from facs_au.training.appearance import Plan, fit_appearance  # PyTorch is needed for nothing else

    plan = Plan(training.epochs)
    key = hashlib.sha256(repr((plan, training.seed, [each.revision for each in recordings])).encode()).hexdigest()
    path, kind = training.cache / f"appearance-{key[:32]}.npz", "appearance cache"
    if not path.is_file():
        write_archive(path, kind, 1, {}, fit_appearance(samples, plan, training.seed))
    return read_archive(path, kind, 1)[1]
