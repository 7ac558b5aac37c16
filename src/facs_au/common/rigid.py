"""Rotations and rigid fits."""

import math

import cv2
import numpy as np


def rotation(angles: np.ndarray) -> np.ndarray:
    """R = Rx Ry Rz from radians."""
    (sx, sy, sz), (cx, cy, cz) = map(math.sin, angles), map(math.cos, angles)
    return np.array([
        [cy * cz, -cy * sz, sy],
        [cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy],
        [sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy],
    ])  # fmt: skip


def angles_of(turn: np.ndarray) -> np.ndarray:
    """The inverse of `rotation`, with the middle angle within a quarter turn."""
    (a, b, c), (_, _, f), (_, _, i) = turn.tolist()
    return np.array([math.atan2(-f, i), math.atan2(c, math.hypot(a, b)), math.atan2(-b, a)])


def fit_similarity(source: np.ndarray, target: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Scale, rotation and shift such that `scale * source @ rotation.T + shift` is nearest to `target`; (n, 3)."""
    return SimilarityFit(source)(target)


class SimilarityFit:
    """`fit_similarity` from one source to many targets."""

    def __init__(self, source: np.ndarray) -> None:
        self._centre = source.mean(0, dtype=float)
        centred = source - self._centre
        self._spread = float(np.vdot(centred, centred))
        self._moments = np.insert(centred, 3, 1 / len(source), axis=1).T.copy()  # a covariance and a mean at once

    def __call__(self, target: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        moments = self._moments @ target
        singular, u, vt = cv2.SVDecomp(moments[:3])
        turn, (first, second, third) = (u @ vt).T, singular.ravel().tolist()
        if cv2.determinant(turn) < 0:
            turn, third = ((u * (1, 1, -1)) @ vt).T, -third
        scale = (first + second + third) / self._spread
        return scale, turn, moments[3] - turn @ self._centre * scale
