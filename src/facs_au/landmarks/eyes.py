"""Each eye's outline, iris and gaze, worked out from the mesh that a `Landmarks` holds in its descriptor."""

from typing import NamedTuple

import numpy as np

from facs_au.common.rigid import fit_similarity, rotation
from facs_au.common.topology import LEFT_EYE, LEFT_IRIS, RIGHT_EYE, RIGHT_IRIS, to_68
from facs_au.landmarks.descriptor import MESH, descriptor_parts
from facs_au.results import Landmarks

EYEBALL_RADIUS_M = 0.012
_AROUND = np.r_[0, 9:16, 8:0:-1]
_LIDS = np.array([RIGHT_EYE[_AROUND], LEFT_EYE[_AROUND]])
_IRISES = np.add.outer([RIGHT_IRIS, LEFT_IRIS], range(5))
_ACROSS = MESH.start + 3 * np.column_stack([_IRISES[:, 0], _LIDS[:, 0], _LIDS[:, 8]])  # x of the iris and the corners
_IRIS_AT_REST = 0.487  # of the way from the outer corner to the inner one, on the average head


class Eyes(NamedTuple):
    """The person's right eye, then the left. Metres and directions are in the camera's frame.

    An outline runs from the outer corner (0) over the upper lid to the inner corner (8), and back along the lower lid.
    An iris is its centre, then its rim: on an upright face the image's right, top, left and bottom.
    """

    outline_pixels: np.ndarray  # (2, 16, 2)
    iris_pixels: np.ndarray  # (2, 5, 2)
    outline_m: np.ndarray  # (2, 16, 3)
    iris_m: np.ndarray  # (2, 5, 3)
    gaze: np.ndarray  # (2, 3) unit vectors: `Landmarks.gaze`, parted by how far the irises converge


def eyes_of(face: Landmarks) -> Eyes | None:
    """None for landmarks that another program found, which bring no mesh."""
    if len(face.descriptor) < MESH.stop:
        return None
    mesh = descriptor_parts(face.descriptor).mesh.astype(float)
    size, turn, shift = fit_similarity(to_68(mesh), face.points_m.astype(float))
    outline, iris = (size * mesh[points] @ turn.T + shift for points in (_LIDS, _IRISES))
    # The 68 points are known both in metres and in pixels, which gives the camera's projection around the face.
    projection = np.linalg.lstsq(_rays(face.points_m.astype(float)), face.pixels)[0]
    parts = _rays(outline) @ projection, _rays(iris) @ projection, outline, iris, gaze_of_each_eye(face)
    return Eyes(*(part.astype(np.float32) for part in parts))


def gaze_of_each_eye(face: Landmarks) -> np.ndarray:
    """(2, 3) as in `Eyes`. Without a mesh, both are the face's."""
    if len(face.descriptor) < MESH.stop:
        return np.array([face.gaze, face.gaze])
    right, left = (face.descriptor.take(_ACROSS) @ (1, _IRIS_AT_REST - 1, -_IRIS_AT_REST)).tolist()
    inwards = rotation(face.angles)[:, 0] * ((right - left) / 2 / EYEBALL_RADIUS_M)
    gaze = np.array([face.gaze + inwards, face.gaze - inwards])
    return gaze / np.sqrt(np.square(gaze).sum(1, keepdims=True))


def _rays(points_m: np.ndarray) -> np.ndarray:
    return points_m / points_m[..., 2:]
