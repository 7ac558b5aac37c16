"""One fitted RBF network as plain arrays, and the arithmetic that training and running share."""

from typing import NamedTuple

import numpy as np

MIN_EXPONENT = -40.0  # smaller Gaussians are nothing, and would become denormal numbers, which are slow


class RBFNetwork(NamedTuple):
    """d features are projected to k coordinates, in which each of m Gaussians has width 1."""

    projection: np.ndarray  # (k, d)
    offset: np.ndarray  # (k,) subtracted after projecting, so that the mean training face is the origin
    reach: np.ndarray  # (2, k) reciprocals of the lowest and highest coordinates in training
    centres: np.ndarray  # (m, k)
    weights: np.ndarray  # (m,)
    slope: np.ndarray  # (k,) the output layer's linear term
    bias: np.ndarray  # ()
    limits: np.ndarray  # (2,) the lowest and highest label in training

    def predict(self, x: np.ndarray) -> np.ndarray:
        """(n, d) features to (n,) outputs."""
        return np.clip(self.at(self.points(x)), *self.limits)

    def points(self, x: np.ndarray) -> np.ndarray:
        """(n, d) features to (n, k) coordinates."""
        return contain(x @ self.projection.T - self.offset, self.reach)

    def at(self, points: np.ndarray) -> np.ndarray:
        """(n, k) coordinates to (n,) outputs that are not yet clipped."""
        return gaussians(points, self.centres) @ self.weights + points @ self.slope + self.bias


def reach_of(points: np.ndarray) -> np.ndarray:
    """`RBFNetwork.reach` for (n, k) training points round the origin."""
    least = 1e-6
    return 1 / np.stack([np.minimum(points.min(axis=0), -least), np.maximum(points.max(axis=0), least)])


def contain(points: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Draw (..., k) points that lie beyond the training data straight back to its edge.

    Far from every centre the Gaussians are silent, so a very strong expression would read as none. Moving along the
    line to the mean face keeps the kind of expression and takes the strongest one that the network knows.
    """
    excess = np.maximum(points * reach[0], points * reach[1]).max(axis=-1, keepdims=True)
    return points / np.maximum(excess, 1)


def gaussians(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(n, m) responses of the neurons at (m, k) centres to (n, k) points."""
    exponent = points @ centres.T
    exponent -= half_square(centres)
    return finish_gaussians(exponent, points)


def half_square(vectors: np.ndarray) -> np.ndarray:
    return 0.5 * np.vecdot(vectors, vectors)


def finish_gaussians(exponent: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Turn (..., m) values of point . centre - |centre|^2 / 2 into responses, in place."""
    exponent -= half_square(points)[..., None]
    return np.exp(np.maximum(exponent, MIN_EXPONENT, out=exponent), out=exponent)
