"""What depth alone can tell: how far the lips, chin and cheeks stand out. From the front, an image hardly shows it."""

import math

import numpy as np

from facs_au.landmarks.depth import facing

# Centimetres to the side of the mouth's middle, and down: the lips, the chin, the corners, and the skin around them.
_HALF = [(0, -0.7), (0, 0.8), (0, 2), (0, 3.3), (2.6, 0), (1.4, -1.6), (3.5, -3.3), (2.8, 2)]
SPOTS_M = 0.01 * np.array(_HALF + [(-x, y) for x, y in _HALF if x])
SPOT_RADIUS_M = 0.01
UNIT_M = 0.003
MAX_MISFIT_M = 0.015  # a pixel this far off the mesh shows a hand, or the inside of the mouth
FULL_TRUST_M = 1.2  # farther away, a depth camera's noise grows with the square of the range
DEPTH_PROFILE_SIZE = 2 * len(SPOTS_M)
_MOUTH = [13, 14]


class DepthProfiler:
    """A depth profile is each spot's height times its weight, then the weights: each spot's measured share."""

    def __init__(self, head_m: np.ndarray) -> None:
        """head_m: (478, 3) the average head."""
        offsets = head_m[:, None, :2] - head_m[_MOUTH, :2].mean(0) - SPOTS_M
        shares = np.exp(-np.square(offsets / SPOT_RADIUS_M).sum(2))
        self._points = np.flatnonzero(shares.max(1) > 0.05)
        self._shares = shares[self._points] / shares[self._points].sum(0)
        self._average, self._outward = head_m[self._points, 2], facing(head_m[self._points])

    def __call__(
        self, unit: np.ndarray, fitted: np.ndarray, measured: np.ndarray, pose: tuple[float, np.ndarray, np.ndarray]
    ) -> np.ndarray:
        """unit: (478, 3) the mesh at range 1. fitted, measured: (478,) factors on it, as in `DepthFit`.

        pose: the head's size, turn and position.
        """
        (size, turn, position), unit, measured = pose, unit.take(self._points, 0), measured.take(self._points)
        from_camera = position @ turn
        range_m = math.hypot(*from_camera.tolist())
        on_the_mesh = abs(measured - fitted.take(self._points)) * unit[:, 2] < MAX_MISFIT_M
        valid = on_the_mesh & (self._outward @ from_camera < -0.2 * range_m)
        along = (unit @ turn[:, 2] * measured - from_camera.item(2)) / size
        heights, weights = ((self._average - along) * valid) @ self._shares, valid @ self._shares
        heights -= weights * (heights.sum() / (weights.sum() + 1e-9))  # an error in the pose moves all of them
        return np.concatenate([heights / UNIT_M, weights]) * min(1, (FULL_TRUST_M / range_m) ** 2)
