"""Train on top of a model. Its appearance network and cascade stay; its intensities and probabilities are corrected."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit, logit

from facs_au.activation.stage import ActivationDetector
from facs_au.aus import CHANNELS, REGIONS, STILL_AUS
from facs_au.common.parallel import run_all
from facs_au.datasets.labelled import Recording
from facs_au.intensity.bank import RBFBank
from facs_au.intensity.correction import corrected
from facs_au.intensity.network import Network
from facs_au.intensity.rbf import fit_networks
from facs_au.intensity.stage import IntensityEstimator
from facs_au.landmarks.finder import check_source
from facs_au.model import OWN_LANDMARKS, Model, ModelInfo, Part
from facs_au.results import Activations, Calibration, Features, Intensities
from facs_au.settings import load_settings
from facs_au.training.activation import active_labels
from facs_au.training.features import Measured, measure, noise_floor
from facs_au.training.logistic import fit_logistic
from facs_au.training.pipeline import CALIBRATED_SHARE, MAX_FRAMES, Training, credit_of
from facs_au.training.samples import Samples, track_all

MIN_EXAMPLES = 5  # of an AU; with fewer, the base's answers for it stay as they are
BASE_CASES = 20  # per logit from -6 to 6: how many frames the base's own probabilities count for


def adapt(base: Model, recordings: Sequence[Recording], training: Training) -> Model:
    check_source(base.info.landmark_source, OWN_LANDMARKS)
    samples = track_all(recordings, training.cache, training.jobs)
    samples = samples[np.sort(np.random.default_rng(training.seed).permutation(len(samples))[:MAX_FRAMES])]
    measured = measure(
        base.part("features"), samples, calibrated_share=CALIBRATED_SHARE, seed=training.seed, jobs=training.jobs
    )
    bank = _intensity(RBFBank.from_part(base.part("intensity")), samples, measured, training)
    data = credit_of(recordings, base)
    model = Model(ModelInfo(bank.names, OWN_LANDMARKS, data), base.parts | {"intensity": bank.to_part()})
    return Model(model.info, model.parts | {"activation": _activation(model, samples, measured)})


def _intensity(base: RBFBank, samples: Samples, measured: Measured, training: Training) -> RBFBank:
    networks, grades = dict(zip(base.names, base.networks(), strict=True)), samples.grades
    shown = np.flatnonzero((grades > 0).sum(axis=0) >= MIN_EXAMPLES)

    def fit(column: int) -> Network:
        rows, name = ~np.isnan(grades[:, column]), CHANNELS[column]
        x, y, person = measured.features[rows], grades[rows, column], samples.person[rows]
        if name not in networks:
            return fit_networks(x, y[:, None], person, noise_floor(samples, measured), random_state=training.seed)[
                0
            ].network_
        return corrected(networks[name], x, y, person, np.random.default_rng(training.seed))

    networks |= zip(
        (CHANNELS[column] for column in shown), run_all(fit, shown.tolist(), "intensity", training.jobs), strict=True
    )
    names = [name for name in CHANNELS if name in networks]
    return RBFBank.stack(names, [networks[name] for name in names])


def _activation(model: Model, samples: Samples, measured: Measured) -> Part:
    """Each AU's logit is stretched and shifted to fit the new labels."""
    logits, active = logit(probabilities(model, samples, measured).clip(1e-6, 1 - 1e-6)), active_labels(samples.labels)
    shown = np.minimum((active == 1).sum(axis=0), (active == 0).sum(axis=0)) >= MIN_EXAMPLES
    part = dict(model.part("activation"))
    if shown.any():
        grid, shares = (
            axis.ravel() for axis in np.meshgrid(np.arange(-6, 7), (np.arange(BASE_CASES) + 0.5) / BASE_CASES)
        )
        cases = np.stack([np.ones_like(logits), logits], axis=1)[..., shown]
        shift, stretch = fit_logistic(cases, active[:, shown], np.c_[np.ones_like(grid), grid], shares < expit(grid))
        part["calibration"] = part["calibration"].copy()
        part["calibration"][:, shown] *= stretch
        part["calibration"][0, shown] += shift
    return part


def published(model: Model, samples: Samples, measured: Measured) -> Iterator[tuple[Intensities, Activations]]:
    """What the model's last two stages give for each frame, as a still in full view."""
    settings, in_view = load_settings(), np.ones(len(REGIONS), np.float32)
    intensity = IntensityEstimator(model, settings.intensity, stills=True)
    activation = ActivationDetector(model, settings.activation, stills=True)
    for row, (vector, neutral_shape, _) in enumerate(zip(*measured, strict=True)):
        features = [Features(0, vector, neutral_shape, in_view, Calibration.FIXED)]
        intensities = intensity.process(0, features)
        yield intensities[0], activation.process(0, [samples.landmarks(row)], features, intensities)[0]


def probabilities(model: Model, samples: Samples, measured: Measured) -> np.ndarray:
    """(N, len(STILL_AUS)); NaN for an AU that the model lacks."""
    probabilities = np.full((len(samples), len(STILL_AUS)), np.nan)
    for row, (_, result) in enumerate(published(model, samples, measured)):
        known = np.isin(STILL_AUS, result.aus)
        probabilities[row, known] = result.probability[: known.sum()]
    return probabilities
