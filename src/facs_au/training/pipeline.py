"""From labelled recordings to a model."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facs_au.aus import CHANNELS, EYES_CLOSED
from facs_au.common.files import read_archive, write_archive
from facs_au.datasets.labelled import Recording
from facs_au.errors import InputError
from facs_au.features.layers import layers_of
from facs_au.intensity.bank import RBFBank
from facs_au.intensity.rbf import RBFRegressor, fit_networks
from facs_au.model import OWN_LANDMARKS, Model, ModelInfo, Part
from facs_au.sources.source import log
from facs_au.training.activation import fit_activation
from facs_au.training.features import Measured, fit_shape_maps, measure, noise_floor, weakened
from facs_au.training.foreign import as_foreign, fit_activation_without_image
from facs_au.training.samples import Samples, track_all

MAX_FRAMES = 24_000  # for the stages after the appearance network
HELD_OUT_SHARE = 1 / 4  # it does not see the first people, up to this share of them and those frames
CALIBRATED_SHARE = 0.6
MAX_GAIN = 1.25
COMPARISON_SHARE = 0.85


@dataclass(frozen=True)
class Training:
    cache: Path
    seed: int
    epochs: float  # of the appearance network; 0 gives the paper's geometry-only model
    jobs: int | None = None
    landmarks: str = OWN_LANDMARKS  # the tracker that the model is for; another's gives no images
    start: Model | None = None  # its appearance network is trained further, instead of a new one


def train(recordings: Sequence[Recording], training: Training) -> Model:
    samples = track_all(recordings, training.cache, training.jobs)
    if not samples.at_rest.any():
        raise InputError("no labelled frame shows a face at rest, and the features are measured against one")
    if foreign := training.landmarks != OWN_LANDMARKS:
        samples = as_foreign(samples, np.random.default_rng(training.seed))
    people = list(dict.fromkeys(recording.person for recording in recordings))
    held_out = np.isin(samples.face, people[: int(HELD_OUT_SHARE * len(people))])
    held_out &= np.isin(samples.face, samples.face[held_out][:MAX_FRAMES])
    features = _appearance(recordings, samples[~held_out].roughly_graded(), training) if training.epochs else {}

    # The later stages must learn how far to trust the network on strangers, so those come first.
    rng = np.random.default_rng(training.seed)
    faces = sorted(samples.rows_by_face(), key=lambda rows: 0 if held_out[rows[0]] else rng.random())
    samples = samples[np.concatenate(faces)[:MAX_FRAMES]]
    features |= fit_shape_maps(samples.roughly_graded(), features)
    measured = measure(features, samples, calibrated_share=CALIBRATED_SHARE, seed=training.seed, jobs=training.jobs)

    grades = _intensity_labels(samples)
    learnable = (grades > 0).sum(0) >= 2
    if not learnable.any():
        raise InputError("no AU is present in two labelled frames or more")
    names = [name for name, keep in zip(CHANNELS, learnable, strict=True) if keep]
    bank = _intensity(names, grades[:, learnable], samples, measured, training.seed)
    intensity = np.full_like(samples.labels, np.nan)
    intensity[:, learnable] = bank.predict(measured.features)
    if foreign:
        activation = fit_activation_without_image(samples, intensity)
    else:
        activation = fit_activation(samples, measured.features, measured.neutral_shapes, intensity, seed=training.seed)
    parts = {"features": _hedged(features), "intensity": bank.to_part(), "activation": activation}
    return Model(ModelInfo(tuple(names), training.landmarks, credit_of(recordings, training.start)), parts)


def _hedged(features: Part) -> Part:
    """Real faces at rest change more than rendered ones, and the comparison would read that as faint AUs. It is
    scaled back only now, or the RBF networks would learn to make up for it."""
    scales = (f"{layer}.scale" for layer in layers_of(features, "comparison")[-1:])
    return features | {name: COMPARISON_SHARE * features[name] for name in scales}


def _intensity(names: list[str], grades: np.ndarray, samples: Samples, measured: Measured, seed: int) -> RBFBank:
    """The appearance network is surer of rendered shut eyes than of real ones. So the eyes' networks learn from
    evidence that is often weakened, which makes them heed the lids' distances too."""
    floor, networks = noise_floor(samples, measured), {}
    of_eyes = np.array([name.lstrip("LR") == str(EYES_CLOSED) for name in names])
    for eyes in np.unique(of_eyes):
        features = weakened(measured.features, np.random.default_rng(seed)) if eyes else measured.features
        columns = np.flatnonzero(of_eyes == eyes)
        fitted = fit_networks(features, grades[:, columns], samples.person, floor, random_state=seed)
        for column, network in zip(columns, fitted, strict=True):
            if eyes:
                _restore_scale(network, features, grades[:, column])
            networks[column] = network
    return RBFBank.from_networks(names, [networks[column] for column in sorted(networks)])


def _restore_scale(regressor: RBFRegressor, features: np.ndarray, labels: np.ndarray) -> None:
    """Least squares reads an AU low wherever it is unsure, so eyes would never quite shut. For the other AUs that
    caution is kept: it is what keeps resting faces quiet."""
    present, network = labels > 0, regressor.network_
    share = network.predict(features[present]) @ labels[present] / (labels[present] @ labels[present])
    gain = 1 / np.clip(share, 1 / MAX_GAIN, 1)
    scaled = {name: gain * getattr(network, name) for name in ("weights", "slope", "bias")}
    regressor.network_ = network._replace(**scaled)


def credit_of(recordings: Sequence[Recording], earlier: Model | None = None) -> str:
    """With that of the model which is built upon."""
    credits = [earlier.info.data if earlier else "", *sorted({recording.credit for recording in recordings})]
    return "; ".join(filter(None, dict.fromkeys(credits)))


def _intensity_labels(samples: Samples) -> np.ndarray:
    """An AU that is only ever coded as present learns one grade for that, since activation needs an intensity."""
    grades = samples.grades
    ungraded = ((grades > 0).sum(0) < 2) & np.isinf(samples.labels).any(0)
    if ungraded.any():
        names = ", ".join(np.array(CHANNELS)[ungraded])
        log.warning("the labels have no grades for AU %s, whose intensities will tell only presence", names)
    return np.where(ungraded, samples.roughly_graded().labels, grades)


def _appearance(recordings: Sequence[Recording], samples: Samples, training: Training) -> Part:
    from facs_au.training.appearance import Plan, fit_appearance  # PyTorch is needed for nothing else

    start, seed = training.start.part("features") if training.start else {}, training.seed
    plan = Plan(training.epochs)
    key = hashlib.sha256(repr((plan, seed, [each.revision for each in recordings])).encode())
    for array in start.values():
        key.update(array.tobytes())
    path, kind = training.cache / f"appearance-{key.hexdigest()[:32]}.npz", "appearance cache"
    if not path.is_file():
        write_archive(path, kind, 1, {}, fit_appearance(samples, plan, seed, start))
    return read_archive(path, kind, 1)[1]
