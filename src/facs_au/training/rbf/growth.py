"""Growing the hidden layer neuron by neuron, with the least-squares solution kept up to date."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

WINDOW = 10  # iterations over which the paper judges the error curve's bend
PATIENCE = 30  # iterations without a gain on the held-out samples, after which growth has converged
MIN_GAIN = 1e-3  # share of the held-out error that counts as a gain


class GrowingLeastSquares:
    """Ridge regression on a growing choice of the columns of an (n, c) design, `penalty` being one number per column.

    This is a Cholesky factorisation of the normal equations that takes its pivots in the order of the choice. It
    keeps what is left of each column and of the target once the chosen columns are projected out, so a step costs
    one small product, and tells exactly what every other column would gain.
    """

    def __init__(self, design: np.ndarray, target: np.ndarray, penalty: np.ndarray) -> None:
        self.chosen: list[int] = []
        self._gram = design.T @ design + np.diag(penalty)
        self._factor = np.zeros_like(self._gram)  # row i: every column's coordinate along the i-th orthonormal one
        self._coordinates = np.zeros(len(penalty))  # the target's
        self._overlap = design.T @ target
        self._square = np.diag(self._gram).copy()
        self._negligible = 1e-10 * self._square + 1e-30

    def best_column(self) -> int | None:
        """The column that lowers the error most, or None when all that are left depend on the chosen ones."""
        usable = np.flatnonzero(self._square > self._negligible)
        return int(usable[np.argmax(self._overlap[usable] ** 2 / self._square[usable])]) if len(usable) else None

    def add(self, column: int) -> None:
        size = len(self.chosen)
        length = np.sqrt(self._square[column])
        row = (self._gram[column] - self._factor[:size, column] @ self._factor[:size]) / length
        self._factor[size] = row
        self._coordinates[size] = self._overlap[column] / length
        self._overlap -= row * self._coordinates[size]
        self._square -= row**2
        self._square[column] = 0
        self.chosen.append(column)

    def weights(self) -> np.ndarray:
        """The solution, in the order of `chosen`."""
        size = len(self.chosen)
        triangle = self._factor[:size].take(self.chosen, axis=1)
        return scipy.linalg.solve_triangular(triangle, self._coordinates[:size], check_finite=False)


class Growth(NamedTuple):
    neurons: np.ndarray  # columns of the design, of the network that did best on the held-out samples
    error: float  # that network's held-out mean squared error
    sizes: np.ndarray  # neurons after each iteration
    errors: np.ndarray  # held-out mean squared error after each iteration


def next_step(step: int, errors: list[float]) -> int:
    """The paper's Algorithm 1: one more neuron per iteration while the error curve is concave, else back to one."""
    if len(errors) < WINDOW:
        return 1
    squares = np.linspace(-1, 1, WINDOW) ** 2
    bend = (squares - squares.mean()) @ errors[-WINDOW:]  # has the sign of the best-fitting parabola's
    return step + 1 if bend < 0 else 1


def grow(
    design: np.ndarray,
    target: np.ndarray,
    penalty: np.ndarray,
    held_out: np.ndarray,
    *,
    fixed: int,
    max_neurons: int,
    dynamic_step: bool,
) -> Growth:
    """Add the design's columns to its first `fixed` ones until the error on the `held_out` rows stops falling."""
    solver = GrowingLeastSquares(design[~held_out], target[~held_out], penalty)
    for column in range(fixed):
        solver.add(column)
    trial_columns, trial_target = design[held_out].T.astype(np.float32, order="C"), target[held_out]

    def held_out_error() -> float:
        return float(np.mean((solver.weights().astype(np.float32) @ trial_columns[solver.chosen] - trial_target) ** 2))

    sizes: list[int] = []
    errors: list[float] = []
    best_error, best_size, best_iteration = held_out_error(), 0, 0
    size, step, limit = 0, 1, max_neurons
    while size < limit and len(errors) - best_iteration < PATIENCE:
        step = next_step(step, errors) if dynamic_step else 1
        for _ in range(min(step, limit - size)):
            neuron = solver.best_column()
            if neuron is None:
                limit = size
                break
            solver.add(neuron)
            size += 1
        sizes.append(size)
        errors.append(held_out_error())
        if errors[-1] < best_error * (1 - MIN_GAIN):
            best_error, best_size, best_iteration = errors[-1], size, len(errors)
    return Growth(
        np.array(solver.chosen[fixed : fixed + best_size], int), best_error, np.array(sizes), np.array(errors)
    )
