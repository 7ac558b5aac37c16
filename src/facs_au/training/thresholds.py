"""The thresholds of a model's manifest, chosen on people whom it has not learned from."""

import numpy as np

from facs_au.aus import STILL_AUS
from facs_au.training.samples import Samples

RESTING_QUANTILE, LEAST_REST_LIMIT = 0.99, 0.9
REAL_WEIGHT = 4  # of a real frame, beside a rendered one
MIN_EXAMPLES = 30  # an AU with fewer is active from a probability of one half
CANDIDATES = np.linspace(0.15, 0.6, 19)
# Per region, the share of frames in full view that may lose it. Hidden eyes that get values do the most harm.
CLEAR_CALLED_HIDDEN, HIDDEN_BOUNDS = (0.0005, 0.022, 0.013), (0.1, 0.95)


def activation_thresholds(probability: np.ndarray, active: np.ndarray, samples: Samples) -> dict[int, float]:
    """Per AU, the probability that gives the best F1. Each case counts by a soft step, which steadies the choice."""
    weights, thresholds = np.where(samples.rendered, 1, REAL_WEIGHT), {}
    for au, given, truth in zip(STILL_AUS, probability.T, active.T, strict=True):
        known = np.isfinite(given + truth)
        called = np.clip(0.5 + (given[known] - CANDIDATES[:, None]) / 0.2, 0, 1) * weights[known]
        f1 = called @ truth[known] / (called.sum(1) + weights[known] @ truth[known] + 1e-9)
        thresholds[au] = round(float(CANDIDATES[f1.argmax()]), 3) if truth[known].sum() >= MIN_EXAMPLES else 0.5
    return thresholds


def rest_limits(activity: np.ndarray) -> tuple[float, ...]:
    """From resting faces' (n, channels) activity, with no neutral face."""
    limits = np.quantile(activity, RESTING_QUANTILE, axis=0) if len(activity) else np.zeros(activity.shape[1])
    return tuple(np.maximum(limits, LEAST_REST_LIMIT).astype(float).round(2).tolist())


def hidden_below(samples: Samples, in_view: np.ndarray) -> tuple[float, ...]:
    """The probability of being in view under which each region is hidden. Real faces decide, if there are any."""
    clear = (samples.in_view == 1).all(1) & (samples.rendered == samples.rendered.all())
    levels = np.quantile(in_view[clear], CLEAR_CALLED_HIDDEN, axis=0).diagonal() if clear.any() else np.zeros(3)
    return tuple(levels.clip(*HIDDEN_BOUNDS).round(3).tolist())
