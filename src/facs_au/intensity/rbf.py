"""The intensity estimator: PCA cut at the noise floor, then a Gaussian RBF network that is grown to size."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import GroupShuffleSplit
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from facs_au.intensity.network import RBFNetwork, contain, gaussians, reach_of
from facs_au.training.rbf.growth import Growth, grow
from facs_au.training.rbf.metric import is_present, learn_metric, spread_over_labels
from facs_au.training.rbf.pca import principal_components

FLOATS = (np.float64, np.float32)
CANDIDATES_PER_NEURON = 3
LEARNED_WIDTHS = (1.0, 1.6)  # in the learned metric's units
PLAIN_WIDTHS = (0.5, 1.0, 2.0)  # in root mean square distances from the mean
LINEAR_PENALTY = 1e-6  # per sample; only keeps the equations regular


class RBFRegressor(RegressorMixin, BaseEstimator):
    """A Gaussian RBF network with a least-squares output layer. Outputs stay within the range of the labels.

    noise_floor: the features' variance on resting faces; weaker principal components go. None skips the PCA.
    max_components: the most principal components to keep.
    metric_rank: dimensions of the learned metric, beside which the output layer has a linear term. None gives the
        paper's form: round Gaussians over all components, and no linear term.
    max_neurons: where growth ends if the held-out error is still falling.
    dynamic_step: add several neurons per iteration while the error curve is concave (the paper's Algorithm 1).
    alpha: ridge penalty on the neurons' weights.
    held_out_share: share of the groups on which width and size are chosen. The final weights use all groups.
    max_samples: the most samples to fit on. Those with the AU present go last, and get up to half of the places.

    Fitted: `network_`, `n_components_`, `n_neurons_`, `n_iter_` (iterations of growth), and per iteration
    `size_curve_` (neurons) and `error_curve_` (held-out mean squared error).
    """

    network_: RBFNetwork

    def __init__(
        self,
        noise_floor: float | None = None,
        *,
        max_components: int = 256,
        metric_rank: int | None = 8,
        max_neurons: int = 160,
        dynamic_step: bool = True,
        alpha: float = 0.1,
        held_out_share: float = 0.15,
        max_samples: int = 40_000,
        random_state: int | None = 0,
    ) -> None:
        self.noise_floor = noise_floor
        self.max_components = max_components
        self.metric_rank = metric_rank
        self.max_neurons = max_neurons
        self.dynamic_step = dynamic_step
        self.alpha = alpha
        self.held_out_share = held_out_share
        self.max_samples = max_samples
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> "RBFRegressor":
        """`groups` names each sample's person. With fewer than two people, single samples are held out."""
        X, y = validate_data(self, X, y, dtype=FLOATS, y_numeric=True, ensure_min_samples=2)
        check_consistent_length(X, groups)
        components = principal_components(X, self.noise_floor, self.max_components)
        rng = np.random.default_rng(self.random_state)
        rows = _sample_set(y, self.max_samples, rng)
        scores, y = components.scores(X[rows]), y[rows].astype(np.float64)
        held_out = _hold_out(y, None if groups is None else np.asarray(groups)[rows], self.held_out_share, rng)
        level, spread = y.mean(), y.std() or 1.0
        target = (y - level) / spread

        projection, widths = self._metric(scores, target, held_out, rng)
        points = scores @ projection.T.astype(np.float32)
        seeds = spread_over_labels(y, np.flatnonzero(~held_out), CANDIDATES_PER_NEURON * self.max_neurons, rng)
        growths = {width: self._grow(points / width, seeds, target, held_out) for width in widths}
        width, growth = min(growths.items(), key=lambda item: item[1].error)

        points = points / width
        k, fixed = points.shape[1], self._fixed_columns(points)
        centres = points[seeds[growth.neurons - fixed]]
        design, penalty = self._design(points, centres)
        solution = spread * np.linalg.solve(design.T @ design + np.diag(penalty), design.T @ target)
        projection = components.on_features(projection / width)
        self.network_ = RBFNetwork(
            projection=projection,
            offset=projection @ components.mean,
            reach=reach_of(points),
            centres=centres.astype(np.float64),
            weights=solution[fixed:],
            slope=np.zeros(k) if self.metric_rank is None else solution[1:fixed],
            bias=np.asarray(solution[0] + level),
            limits=np.array([y.min(), y.max()]),
        )
        self.n_components_ = scores.shape[1]
        self.n_neurons_, self.n_iter_ = len(centres), len(growth.errors)
        self.size_curve_, self.error_curve_ = growth.sizes, growth.errors * spread**2
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.network_.predict(validate_data(self, X, dtype=FLOATS, reset=False))

    def _metric(
        self, scores: np.ndarray, target: np.ndarray, held_out: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, tuple[float, ...]]:
        """A projection of the scores, and the widths to try under it."""
        if self.metric_rank is None:
            return np.eye(scores.shape[1]) / (np.sqrt(scores.var(axis=0).sum()) or 1.0), PLAIN_WIDTHS
        return learn_metric(scores, target, held_out, min(self.metric_rank, scores.shape[1]), rng), LEARNED_WIDTHS

    def _fixed_columns(self, points: np.ndarray) -> int:
        return 1 if self.metric_rank is None else 1 + points.shape[1]

    def _design(self, points: np.ndarray, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The output layer's inputs (constant, linear terms, neurons), and the penalty on each."""
        fixed = self._fixed_columns(points)
        columns = [np.ones((len(points), 1)), points[:, : fixed - 1], gaussians(points, centres)]
        return np.hstack(columns), np.repeat([LINEAR_PENALTY * len(points), self.alpha], [fixed, len(centres)])

    def _grow(self, points: np.ndarray, seeds: np.ndarray, target: np.ndarray, held_out: np.ndarray) -> Growth:
        design, penalty = self._design(contain(points, reach_of(points[~held_out])), points[seeds])
        return grow(
            design,
            target,
            penalty,
            held_out,
            fixed=self._fixed_columns(points),
            max_neurons=self.max_neurons,
            dynamic_step=self.dynamic_step,
        )


def _sample_set(y: np.ndarray, limit: int, rng: np.random.Generator) -> np.ndarray:
    """The rows of one AU's own sample set: coded frames that show it, and frames that do not."""
    present, absent = (rng.permutation(np.flatnonzero(kind)) for kind in (is_present(y), ~is_present(y)))
    present = present[: max(limit // 2, limit - len(absent))]
    return np.sort(np.concatenate([present, absent[: limit - len(present)]]))


def _hold_out(y: np.ndarray, groups: np.ndarray | None, share: float, rng: np.random.Generator) -> np.ndarray:
    """A mask of whole groups. Of a few draws, the one whose part of the AU's occurrences is nearest to `share`."""
    if groups is None or len(np.unique(groups)) < 2:
        groups = np.arange(len(y))
    splitter = GroupShuffleSplit(5, test_size=share, random_state=int(rng.integers(2**31)))
    present = is_present(y)
    draws = (rows for _, rows in splitter.split(y, groups=groups))
    held_out = np.zeros(len(y), bool)
    held_out[min(draws, key=lambda rows: abs(present[rows].sum() - share * present.sum()))] = True
    return held_out
