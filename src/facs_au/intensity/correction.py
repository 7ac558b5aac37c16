"""Fit a trained RBF network to a few new people, without losing what they do not show.

The network keeps its metric, and gains a sum of Gaussians that corrects it. Away from the new faces that sum dies out.
The old neurons' centres are faces from the first training, so they stand in for it: at each, the correction is drawn
towards zero, and firmly where the network answers more than it does for any of the new faces.
"""

import numpy as np
from sklearn.model_selection import GroupKFold

from facs_au.intensity.metric import spread_over_labels
from facs_au.intensity.network import Network, gaussians

NEW_NEURONS = 40
FOLDS = 4
PENALTIES = (1.0, 10.0, 100.0)
USUAL_ANCHOR, UNSEEN_ANCHOR = 0.05, 2.0  # the anchors' whole weight, in that of the new faces
SEEN_QUANTILE, SEEN_MARGIN = 0.99, 0.5


def corrected(network: Network, x: np.ndarray, y: np.ndarray, person: np.ndarray, rng: np.random.Generator) -> Network:
    """From (n, d) features and (n,) labels. The network stays as it is unless people who are held out gain.

    A lone person's frames are held out in stretches instead.
    """
    real = network.weights != 0  # a bank pads its networks
    network = network._replace(centres=network.centres[real], weights=network.weights[real])
    points = network.points(x).astype(float)
    groups = person if len(set(person)) > 1 else np.arange(len(y)) * FOLDS // len(y)
    errors = np.zeros(len(PENALTIES))
    for train, test in GroupKFold(min(FOLDS, len(set(groups)))).split(points, groups=groups):
        fits = _fits(network, points[train], y[train], rng)
        errors += [np.square(fit.at(points[test]).clip(*fit.limits) - y[test]).sum() for fit in fits]
    if errors.min() > np.square(network.predict(x) - y).sum():
        return network
    return _fits(network, points, y, rng)[errors.argmin()]


def _fits(network: Network, points: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[Network]:
    """One for each of `PENALTIES`."""
    answers = network.at(points)
    unseen = network.at(network.centres) > np.quantile(answers, SEEN_QUANTILE) + SEEN_MARGIN
    anchors = len(y) * np.where(unseen, UNSEEN_ANCHOR / max(unseen.sum(), 1), USUAL_ANCHOR / max((~unseen).sum(), 1))
    centres = np.vstack([network.centres, points[spread_over_labels(y, np.arange(len(y)), NEW_NEURONS, rng)]])
    design, at_anchors = gaussians(points, centres), gaussians(network.centres.astype(float), centres)
    gram = design.T @ design + at_anchors.T @ (anchors[:, None] * at_anchors)
    # Below zero the network is clipped, so it is not wrong there about an absent AU.
    overlap = design.T @ (y - np.where(y == 0, np.maximum(answers, 0), answers))
    weights = np.r_[network.weights, np.zeros(len(centres) - len(network.centres))]
    limits = np.array([min(network.limits[0], y.min()), max(network.limits[1], y.max())])
    corrections = (np.linalg.solve(gram + penalty * np.eye(len(gram)), overlap) for penalty in PENALTIES)
    return [network._replace(centres=centres, weights=weights + each, limits=limits) for each in corrections]
