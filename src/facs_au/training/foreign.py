"""Our tracked faces, changed into what an unknown 68-point tracker might have made of them.

Such a tracker puts the points in places of its own, follows each part of the face more or less keenly, and infers depth
from a shape model. Every simulated tracker errs in another way, so a model cannot lean on any one's habits.
"""

from dataclasses import replace

import numpy as np

from facs_au.common.head import head_shape
from facs_au.common.rigid import rotation
from facs_au.neutral.observation import POINT_REGIONS
from facs_au.training.samples import Samples

TRACKERS_PER_FACE = 2
# Standard deviations in metres, as (reach, size): an error of that size is shared by points within that reach.
HABITS = ((0.04, 0.0015), (0.012, 0.0008), (0.002, 0.0003))  # the same in all of a tracker's frames of a face
JITTER = ((0.04, 0.0007), (0.012, 0.0003), (0.002, 0.0001))  # new in each frame
DEPTH_ERROR = 2.0  # times the error across the image
OUTLINE_ERROR = 2.0  # likewise; a jaw line has nothing to hold a point in place
KEENNESS_SPREAD = 0.2  # of the logarithm of a movement's size, per region and axis


def as_foreign(samples: Samples, rng: np.random.Generator) -> Samples:
    """Each frame once per simulated tracker, each of which counts as a face of its own. No image is kept."""
    count = len(samples)
    blind = replace(samples, crop=np.zeros((count, 1, 1), np.uint8), descriptor=np.zeros((count, 0), np.float16))
    blind = blind[(blind.in_view < 1).sum(1) == 0]  # landmarks alone cannot tell that a hand is in the way
    tracked, exact = (_in_head(blind, points) for points in (blind.points_m, _on_true_pixels(blind)))
    mean = head_shape(blind.landmarks(0))
    copies = blind[np.tile(np.arange(len(blind)), TRACKERS_PER_FACE)]
    copies = replace(
        copies, face=np.char.add(copies.face, np.repeat([f"#{n}" for n in range(TRACKERS_PER_FACE)], len(blind)))
    )
    habit, jitter = _Errors(mean, HABITS), _Errors(mean, JITTER)
    points = np.empty_like(copies.points_m)
    for rows in copies.rows_by_face():
        own, exactness = rows % len(blind), rng.random()
        shapes = tracked[own] + exactness * (exact[own] - tracked[own])
        usual = np.median(shapes, axis=0)
        keenness = rng.lognormal(0, KEENNESS_SPREAD, (POINT_REGIONS.max() + 1, 3))[POINT_REGIONS]
        keenness[:, 2] = rng.random()
        shapes = usual + keenness * (shapes - usual) + habit(1, rng) + jitter(len(rows), rng)
        turns = np.array([rotation(angles) for angles in copies.angles[rows]])
        points[rows] = shapes @ turns.swapaxes(1, 2) + copies.position_m[rows, None]
    return replace(copies, points_m=points)


def _on_true_pixels(samples: Samples) -> np.ndarray:
    """(N, 68, 3) the tracked points, moved across the image to where they truly are."""
    rays = samples.points_m[..., :2] / samples.points_m[..., 2:]
    per_pixel = rays.std(axis=1).sum(axis=1) / samples.pixels.std(axis=1).sum(axis=1)
    points = samples.points_m.copy()
    points[..., :2] += (samples.true_pixels - samples.pixels) * per_pixel[:, None, None] * points[..., 2:]
    return points


def _in_head(samples: Samples, points: np.ndarray) -> np.ndarray:
    return (points - samples.position_m[:, None]) @ np.array([rotation(angles) for angles in samples.angles])


class _Errors:
    """Random displacements of the 68 points that are smooth over the face."""

    def __init__(self, shape: np.ndarray, scales: tuple[tuple[float, float], ...]) -> None:
        squares = np.square(shape[:, None] - shape).sum(axis=-1)
        covariance = sum(size**2 * np.exp(-squares / (2 * reach**2)) for reach, size in scales)
        self._mixing = np.linalg.cholesky(covariance + 1e-12 * np.eye(68))
        self._mixing[:17] *= OUTLINE_ERROR

    def __call__(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self._mixing @ rng.normal(size=(count, 68, 3)) * (1, 1, DEPTH_ERROR)
