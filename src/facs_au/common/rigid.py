"""Rotations and rigid fits."""

import math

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
    source_centre, target_centre = source.sum(0) / len(source), target.sum(0) / len(target)
    centred = source - source_centre
    covariance = (target - target_centre).T @ centred
    u, _, vt = np.linalg.svd(covariance)
    turn = u @ vt
    if np.linalg.det(turn) < 0:
        turn = (u * (1, 1, -1)) @ vt
    scale = float(np.vdot(turn, covariance) / np.vdot(centred, centred))
    return scale, turn, target_centre - scale * turn @ source_centre
