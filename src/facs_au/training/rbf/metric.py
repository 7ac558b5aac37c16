"""The few directions in which distance matters for one AU.

Among a hundred principal components, the distance between two faces is mostly other AUs and the person. So a small
RBF network is first fitted by gradient descent together with its projection, and only the projection is kept.
"""

import numpy as np

from facs_au.intensity.network import gaussians

RIDGE_SHARES = 10.0 ** np.arange(-7, 0.1, 0.5)  # of the largest variance
PILOT_NEURONS = 48
BATCH = 256
ROUNDS, STEPS_PER_ROUND = 30, 80
RATE = 0.02


def ridge(scores: np.ndarray, target: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, float]:
    """Ridge regression's direction from the rows not held out, with the penalty per sample that suits the others."""
    mean, level = scores[~held_out].mean(axis=0), target[~held_out].mean()
    centred = (scores[~held_out] - mean).astype(np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    penalties = RIDGE_SHARES * max(variances[-1], 1e-12)
    overlap = axes.T @ (centred.T @ (target[~held_out] - level)) / len(centred)
    directions = axes @ (overlap[:, None] / (variances[:, None] + penalties))
    errors = (((scores[held_out] - mean) @ directions + level - target[held_out, None]) ** 2).mean(axis=0)
    best = np.argmin(errors)
    return directions[:, best], float(penalties[best])


def learn_metric(
    scores: np.ndarray, target: np.ndarray, held_out: np.ndarray, rank: int, rng: np.random.Generator
) -> np.ndarray:
    """A (rank, m) projection of (n, m) scores under which Gaussians of width 1 fit a target of unit variance.

    The first row is the ridge direction, so an output layer with a linear term can always do what ridge does.
    """
    direction, penalty = ridge(scores, target, held_out)
    # Whitening stops at the ridge penalty, so that components too weak to generalise are slow to be learned.
    scale = 1 / np.sqrt(scores.var(axis=0) + penalty)
    inputs, target = (scores * scale).astype(np.float32), target.astype(np.float32)
    rows = np.flatnonzero(~held_out)
    trial_inputs, trial_target = inputs[held_out], target[held_out]

    start = rng.normal(size=(rank, len(scale))) * 0.3 / np.sqrt(len(scale))
    start[0] = 0.5 * direction / scale
    pilot = _Pilot(start, inputs[spread_over_labels(target, rows, PILOT_NEURONS, rng)] @ start.T)
    best_error, best = np.inf, start
    steps = min(STEPS_PER_ROUND, 4 * -(-len(rows) // BATCH))
    for rate in RATE * np.cos(np.linspace(0, np.pi / 2, ROUNDS, endpoint=False)) ** 2:
        for batch in rng.choice(rows, (steps, min(BATCH, len(rows)))):
            pilot.descend(inputs[batch], target[batch], float(rate))
        error = float(np.mean((pilot.forward(trial_inputs)[0] - trial_target) ** 2))
        if error < best_error:
            best_error, best = error, pilot.projection.copy()
    return best * scale


def is_present(target: np.ndarray) -> np.ndarray:
    """Above the lowest label if that is a floor which many share, as an absent AU's grade is; else above 0."""
    above = target > target.min()
    return above if np.count_nonzero(~above) > 1 else target > 0


def spread_over_labels(target: np.ndarray, rows: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` of the rows, about half of them with the AU present however rare it is."""
    present = is_present(target[rows])
    chance = 1 / np.where(present, present.sum(), (~present).sum())
    return rng.choice(rows, min(count, len(rows)), replace=False, p=chance / chance.sum())


class _Pilot:
    """A small RBF network with a linear term, all of whose parameters follow Adam's rule."""

    def __init__(self, projection: np.ndarray, centres: np.ndarray) -> None:
        slope = np.zeros(len(projection))
        slope[0] = 2  # undoes the scale of the ridge direction
        parts = [projection, centres, np.zeros(len(centres)), slope, np.zeros(1)]
        self._values = np.concatenate([part.ravel() for part in parts], dtype=np.float32)
        views = np.split(self._values, np.cumsum([part.size for part in parts])[:-1])
        self.projection, self._centres, self._weights, self._slope, self._bias = (
            view.reshape(part.shape) for view, part in zip(views, parts, strict=True)
        )
        # A coordinate sums over all inputs, so each of its factors moves in smaller steps.
        self._pace = np.ones_like(self._values)
        self._pace[: projection.size] = 2 / np.sqrt(projection.shape[1])
        self._pace[: projection.shape[1]] = 0  # the ridge direction stays
        self._mean, self._square = np.zeros_like(self._values), np.zeros_like(self._values)
        self._steps = 0

    def forward(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        points = inputs @ self.projection.T
        responses = gaussians(points, self._centres)
        return responses @ self._weights + points @ self._slope + self._bias, points, responses

    def descend(self, inputs: np.ndarray, target: np.ndarray, rate: float) -> None:
        output, points, responses = self.forward(inputs)
        error = (output - target) / len(target)
        pull = responses * self._weights * error[:, None]
        to_points = pull @ self._centres - pull.sum(axis=1)[:, None] * points + error[:, None] * self._slope
        to_centres = pull.T @ points - pull.sum(axis=0)[:, None] * self._centres
        parts = [to_points.T @ inputs, to_centres, error @ responses, error @ points, error.sum(keepdims=True)]
        gradient = np.concatenate([part.ravel() for part in parts])
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += max(0.01, 1 / self._steps) * (gradient**2 - self._square)
        self._values -= rate * self._pace * self._mean / (np.sqrt(self._square) + 1e-8)
