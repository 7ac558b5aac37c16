"""Agreement between answers and labels, with intervals bootstrapped over people. NumPy alone, as at run time.

Every figure is a function of sums that are taken per person, so a resample of the people is one product.
"""

from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
LEVEL = 0.95
GRADES = "0ABCDE"


class Estimate(NamedTuple):
    """NaN where the data do not define it."""

    value: float
    low: float
    high: float


def resample(people: int) -> np.ndarray:
    """(resamples, people): how often each person is drawn. Row 0 is the data as they are, and alone for one person."""
    draws = np.random.default_rng(0).multinomial(people, np.full(people, 1 / people), RESAMPLES * (people > 1))
    return np.vstack([np.ones(people), draws])


def estimate(values: np.ndarray) -> Estimate:
    """From a figure's value in each resample. There is an interval if most resamples define it."""
    drawn = values[1:][np.isfinite(values[1:])]
    low, high = np.quantile(drawn, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]) if 2 * len(drawn) > RESAMPLES else [np.nan] * 2
    return Estimate(float(values[0]), float(low), float(high))


def intensity_figures(
    labels: np.ndarray, answers: np.ndarray, person: np.ndarray, draws: np.ndarray
) -> dict[str, np.ndarray]:
    """Per resample, from (n,) arrays. person: each frame's column of `draws`."""
    x, y = labels.astype(float), answers.astype(float)
    count, *sums = _sums(person, draws, np.ones(len(x)), x, y, x * x, y * y, x * y, abs(x - y), (x - y) ** 2)
    mean_x, mean_y, xx, yy, xy, absolute, square = (_ratio(total, count) for total in sums)
    var_x, var_y, covariance = xx - mean_x**2, yy - mean_y**2, xy - mean_x * mean_y
    var_x = np.where(var_x > 1e-9, var_x, np.nan)  # labels that never vary cannot be followed
    return {
        "mse": square,
        "mae": absolute,
        # Answers that never vary do not follow them: leaving such an AU out would raise the mean.
        "correlation": covariance / np.sqrt(var_x * np.maximum(var_y, 1e-9)),
        "icc": 2 * covariance / (var_x + var_y),  # ICC(3,1)'s mean squares come to this for two raters
    }


def detection_figures(
    labels: np.ndarray, active: np.ndarray, scores: np.ndarray, person: np.ndarray, draws: np.ndarray
) -> dict[str, np.ndarray]:
    """Per resample, from (n,) boolean labels and answers, and scores that rank the frames."""
    hits, present, absent, said = _sums(person, draws, labels & active, labels, ~labels, active)
    # wins[p, q]: the pairs of a present frame of person p and an absent one of q that are ranked correctly
    wins = np.zeros((draws.shape[1],) * 2)
    for other in np.unique(person[~labels]):
        ranked = np.sort(scores[~labels & (person == other)])
        below = (np.searchsorted(ranked, scores[labels]) + np.searchsorted(ranked, scores[labels], "right")) / 2
        wins[:, other] = np.bincount(person[labels], below, len(wins))
    return {
        "f1": np.where(present > 0, _ratio(2 * hits, present + said), np.nan),
        "auc": _ratio(((draws @ wins) * draws).sum(axis=1), present * absent),
    }


def confusion(labels: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """Counts by the nearest of `GRADES`: the labels' in rows, the answers' in columns."""
    rows, columns = (np.floor(values + 0.5).astype(int).clip(0, len(GRADES) - 1) for values in (labels, answers))
    return np.bincount(rows * len(GRADES) + columns, minlength=len(GRADES) ** 2).reshape(len(GRADES), -1)


def _sums(person: np.ndarray, draws: np.ndarray, *terms: np.ndarray) -> list[np.ndarray]:
    return [draws @ np.bincount(person, term, draws.shape[1]) for term in terms]


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)
