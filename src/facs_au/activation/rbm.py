"""The Gaussian-binary restricted Boltzmann machine over a face's shape x, its AUs a, and hidden units h.

E(a, x, h) = |x - shape_bias|^2 / 2 - au_bias . a - hidden_bias . h - x . shape_weights h - a . au_weights h
"""

from typing import NamedTuple

import numpy as np

from facs_au.common.logits import sigmoid


class RBM(NamedTuple):
    shape_weights: np.ndarray  # (shape values, hidden)
    au_weights: np.ndarray  # (AUs, hidden)
    shape_bias: np.ndarray
    au_bias: np.ndarray
    hidden_bias: np.ndarray

    def hidden_given(self, shape: np.ndarray, aus: np.ndarray) -> np.ndarray:
        """P(h = 1 | x, a)."""
        return sigmoid(shape @ self.shape_weights + aus @ self.au_weights + self.hidden_bias)

    def shape_given(self, hidden: np.ndarray) -> np.ndarray:
        """The mean of P(x | h), whose variance is 1."""
        return hidden @ self.shape_weights.T + self.shape_bias

    def aus_given(self, hidden: np.ndarray) -> np.ndarray:
        """P(a = 1 | h)."""
        return sigmoid(hidden @ self.au_weights.T + self.au_bias)

    def aus_given_shape(self, shape: np.ndarray, guess: np.ndarray, sweeps: int) -> np.ndarray:
        """P(a = 1 | x) by mean field from a guess, since the exact sum has a term for every combination of AUs."""
        for _ in range(sweeps):
            guess = self.aus_given(self.hidden_given(shape, guess))
        return guess
