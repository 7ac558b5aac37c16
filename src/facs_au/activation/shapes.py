"""The cascade's 28 landmarks. A shape is a complex64 row of x + iy, so a turn with a change of scale is one product.

A graph has no complex numbers, so what runs in one takes a shape's 56 coordinates: `as_coordinates`.
"""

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
# Coordinates times these give the shape's centre for each point, and the shape turned by a right angle.
_CENTRE = np.kron(np.full((POINTS, POINTS), 1 / POINTS), np.eye(2)).astype(np.float32)
_RIGHT_ANGLE = np.kron(np.eye(POINTS), [[0, 1], [-1, 0]]).astype(np.float32)
_NEXT, _LAST = [1, 2, 0], [2, 0, 1]


def as_shapes(points: np.ndarray) -> np.ndarray:
    """(..., n, 2) to (..., n) complex."""
    return np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]


def as_points(shapes: np.ndarray) -> np.ndarray:
    """(..., n) complex to (..., n, 2)."""
    return shapes[..., None].view(np.float32)


def as_coordinates(shapes: np.ndarray) -> np.ndarray:
    """(..., n) complex to (..., 2 n): x and y in turn."""
    return np.ascontiguousarray(shapes, np.complex64).view(np.float32)


def inverted(matrix: np.ndarray) -> np.ndarray:
    """A (2, 2) or (3, 3) one, by its cofactors."""
    if len(matrix) == 2:
        cofactors = matrix[::-1, ::-1] * np.array([[1, -1], [-1, 1]])
    else:
        pairs = (_NEXT, _NEXT), (_LAST, _LAST), (_NEXT, _LAST), (_LAST, _NEXT)
        a, d, b, c = (matrix[np.ix_(*pair)] for pair in pairs)
        cofactors = a * d - b * c
    return cofactors.T / np.vecdot(matrix[0], cofactors[0])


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
    return _normalised(as_coordinates(shapes)).view(np.complex64)


def _normalised(coordinates: np.ndarray) -> np.ndarray:
    centred = coordinates - coordinates @ _CENTRE
    return centred / np.sqrt(np.vecdot(centred, centred))[..., None]


def posed_neutral(neutral_shape: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The person's (68, 3) neutral face as normalised coordinates, seen as the (68, 2) tracked points are.

    The view is fitted to points that expressions do not move, which also covers a face far from the camera's axis.
    The second result is the squared sine of the angle by which the face is turned from the camera.
    """
    stable = neutral_shape[_STABLE] - neutral_shape[_STABLE].mean(0)
    view = inverted(stable.T @ stable) @ (stable.T @ points[_STABLE])
    turn = 2 * np.square(view[2]).sum() / np.square(view).sum()
    return _normalised((neutral_shape[LANDMARKS] @ view).reshape(-1)), turn


class Placement:
    """The shift, turn and scale that lay normalised reference shapes on shapes. All are (..., 56) coordinates."""

    def __init__(self, reference: np.ndarray, shapes: np.ndarray) -> None:
        self._reference, self._centre = reference, shapes @ _CENTRE
        self._cos, self._sin = (np.vecdot(each, shapes)[..., None] for each in (reference, reference @ _RIGHT_ANGLE))

    def deviation(self, shapes: np.ndarray) -> np.ndarray:
        """How the shapes differ from the reference, placement apart."""
        centred, square = shapes - self._centre, np.square(self._cos) + np.square(self._sin)
        return (centred * self._cos - centred @ _RIGHT_ANGLE * self._sin) / square - self._reference

    def place(self, deviation: np.ndarray) -> np.ndarray:
        """The inverse of `deviation`."""
        upright = deviation + self._reference
        return upright * self._cos + upright @ _RIGHT_ANGLE * self._sin + self._centre
