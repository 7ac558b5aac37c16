"""Fit a trained RBF network to a few new people, without losing what they do not show.

The network keeps its metric, and gains a sum of Gaussians that corrects it. Away from the new faces that sum dies out.
The old neurons' centres are faces from the first training, so they stand in for other people: at each, the correction
is drawn towards zero, and firmly where the network answers more than it does for any of the new faces, or nothing.
"""

from collections.abc import Sequence

import numpy as np

from facs_au.intensity.network import RBFNetwork, gaussians
from facs_au.training.rbf.metric import spread_over_labels

NEW_NEURONS = 40
PENALTIES = (0.3, 3.0, 30.0)
USUAL_ANCHOR, FIRM_ANCHOR = 0.05, 2.0  # the anchors' whole weight, in that of the new faces
SEEN_QUANTILE, SEEN_MARGIN = 0.99, 0.5
QUIET_BELOW, MOST_RISE = 0.3, 0.15  # grades: a correction may raise the quiet anchors by this much on average


def corrected(
    network: RBFNetwork, x: np.ndarray, ranges: np.ndarray, folds: Sequence[np.ndarray], rng: np.random.Generator
) -> tuple[RBFNetwork, np.ndarray]:
    """From (n, d) inputs and (n, 2) lowest and highest outputs. folds: masks of rows to hold out in turn.

    Also returns each row's answer from a correction that did not see its fold.
    """
    real = network.weights != 0  # a bank pads its networks
    network = network._replace(centres=network.centres[real], weights=network.weights[real])
    points, answers = network.points(x).astype(float), np.empty((len(PENALTIES), len(x)))
    for fold in folds:
        fits = _fits(network, points[~fold], ranges[~fold], rng)
        answers[:, fold] = [fit.at(points[fold]).clip(*fit.limits) for fit in fits]
    best = squared_errors(answers, ranges).sum(1).argmin()
    return _fits(network, points, ranges, rng)[best], answers[best]


def squared_errors(answers: np.ndarray, ranges: np.ndarray) -> np.ndarray:
    """By how far (..., n) answers lie outside their (n, 2) ranges."""
    return np.square(answers - answers.clip(*ranges.T))


def _fits(network: RBFNetwork, points: np.ndarray, ranges: np.ndarray, rng: np.random.Generator) -> list[RBFNetwork]:
    """One for each of `PENALTIES`."""
    if not len(points):
        return [network] * len(PENALTIES)
    answers, at_centres = network.at(points), network.at(network.centres)
    y = answers.clip(*ranges.T)
    firm = at_centres > np.quantile(answers, SEEN_QUANTILE) + SEEN_MARGIN
    anchors = len(y) * np.where(firm, FIRM_ANCHOR / max(firm.sum(), 1), USUAL_ANCHOR / max((~firm).sum(), 1))
    centres = np.vstack([network.centres, points[spread_over_labels(y, np.arange(len(y)), NEW_NEURONS, rng)]])
    design, at_anchors = gaussians(points, centres), gaussians(network.centres.astype(float), centres)
    gram = design.T @ design + at_anchors.T @ (anchors[:, None] * at_anchors)
    overlap = design.T @ (y - answers)
    weights = np.r_[network.weights, np.zeros(len(centres) - len(network.centres))]
    limits = np.array([network.limits[0], max(network.limits[1], y.max())])
    # The origin is the mean training face, in which no one AU shows.
    quiet = np.vstack([at_anchors[at_centres < QUIET_BELOW], gaussians(np.zeros((1, points.shape[1])), centres)])
    fits = []
    for penalty in PENALTIES:
        correction = np.linalg.solve(gram + penalty * np.eye(len(gram)), overlap)
        correction *= MOST_RISE / max((quiet @ correction).clip(0).mean(), MOST_RISE)
        fits.append(network._replace(centres=centres, weights=weights + correction, limits=limits))
    return fits
