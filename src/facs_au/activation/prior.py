"""What shapes and AUs tell about each other: the two constraints of the cascade."""

from typing import NamedTuple

import numpy as np

from facs_au.activation.rbm import RBM

SWEEPS = 2
NO_AU = 1e-3  # keeps the weights defined when every probability is 0; the expected shape is then the reference


class Prior(NamedTuple):
    """Shapes enter as deviations from a reference face (`shapes.Placement`)."""

    mean: np.ndarray  # (56,)
    whitening: np.ndarray  # (56, 56) to the RBM's shape units
    au_shapes: np.ndarray  # (AUs, 56) the expected deviation while each AU is active
    frequency: np.ndarray  # (AUs,)
    rbm: RBM

    def expected_shape(self, probability: np.ndarray) -> np.ndarray:
        """The AUs' own shapes, weighted by their probabilities (the paper's equation 8)."""
        return probability @ self.au_shapes / (probability.sum(axis=-1, keepdims=True) + NO_AU)

    def probability(self, deviation: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """P(AU | shape). The first stage's guess is `frequency`, and each later one goes on from the last answer."""
        return self.rbm.aus_given_shape((deviation - self.mean) @ self.whitening, guess, SWEEPS)
