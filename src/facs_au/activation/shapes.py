"""The cascade's 28 landmarks. A shape is a complex64 row of x + iy, so a turn with a change of scale is one product."""

import numpy as np

from facs_au.common.head import STABLE

# fmt: off
LANDMARKS = np.array([  # of the standard 68
    17, 19, 21, 22, 24, 26,  # brows
    36, 37, 39, 41, 42, 44, 45, 46,  # eyes
    31, 33, 35,  # nose
    48, 50, 51, 52, 54, 56, 57, 58, 62, 66,  # lips
    8,  # chin
])
_OPPOSITES = np.array([
    5, 4, 3, 2, 1, 0, 12, 11, 10, 13, 8, 7, 6, 9, 16, 15, 14, 21, 20, 19, 18, 17, 24, 23, 22, 25, 26, 27,
])
# fmt: on
POINTS = len(LANDMARKS)
_EYE_CORNERS = np.flatnonzero(np.isin(LANDMARKS, (36, 39, 42, 45)))
_STABLE = np.array(STABLE)
_MEAN = np.full((POINTS, 1), 1 / POINTS, np.complex64)


def as_shapes(points: np.ndarray) -> np.ndarray:
    """(..., n, 2) to (..., n) complex."""
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]


def as_points(shapes: np.ndarray) -> np.ndarray:
    """(..., n) complex to (..., n, 2)."""
    return shapes[..., None].view(np.float32)


def mapped(points: np.ndarray, affine: np.ndarray) -> np.ndarray:
    """(n, 2) points under a (2, 3) affine map."""
    return points @ affine[:, :2].T + affine[:, 2]


def eye_distance(shapes: np.ndarray) -> np.ndarray:
    """Between the eyes' centres."""
    return np.abs(shapes[..., _EYE_CORNERS] @ np.array([0.5, 0.5, -0.5, -0.5]))


def mirrored(shapes: np.ndarray) -> np.ndarray:
    """Reflected about x = 0, with the left and right landmarks exchanged."""
    return -shapes.take(_OPPOSITES, axis=-1).conj()


def normalised(shapes: np.ndarray) -> np.ndarray:
    """Centred, and of length 1."""
    centred = shapes - shapes @ _MEAN
    return centred / np.sqrt(np.vecdot(centred, centred).real)[..., None]


def posed_neutral(neutral_shape: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, float]:
    """The person's (68, 3) neutral face as a normalised shape, seen as the (68, 2) tracked points are.

    The view is fitted to points that expressions do not move, which also covers a face far from the camera's axis.
    The second result is the squared sine of the angle by which the face is turned from the camera.
    """
    stable = neutral_shape[_STABLE].astype(np.float64)
    stable -= stable.sum(axis=0) / len(stable)
    view = np.linalg.solve(stable.T @ stable, stable.T @ points[_STABLE])
    turn = 2 * (view[2] @ view[2]) / np.vdot(view, view)
    return normalised(as_shapes(neutral_shape[LANDMARKS] @ view)), float(turn)


class Placement:
    """The shift, turn and scale that lay normalised reference shapes on shapes."""

    def __init__(self, reference: np.ndarray, shapes: np.ndarray) -> None:
        self._reference = reference
        self._centre = shapes @ _MEAN
        self._factor = np.vecdot(reference, shapes)[..., None]

    def deviation(self, shapes: np.ndarray) -> np.ndarray:
        """(..., 56) real: how the shapes differ from the reference, placement apart."""
        return ((shapes - self._centre) / self._factor - self._reference).view(np.float32)

    def place(self, deviation: np.ndarray) -> np.ndarray:
        """The inverse of `deviation`."""
        return (deviation.view(np.complex64) + self._reference) * self._factor + self._centre
