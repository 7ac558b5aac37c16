"""What the consumers read from a face. Whatever cannot be seen is NaN. Left and right are the person's."""

import math

import numpy as np

from facs_au.aus import MAX_INTENSITY
from facs_au.common.rigid import rotation
from facs_au.results import Intensities, Landmarks

SIDES = ("left", "right")
SELLION, NOSE_TIP = 27, 30  # among the 68 points
EYES = [np.r_[36:42], np.r_[42:48]]  # right, left


def weight(face: Intensities, au: int, side: str = "", min_confidence: float = 0.0) -> float:
    """An AU from 0 to 1. One that is not measured per side is the same on both."""
    if au not in face.aus or not face.confidence[index := face.aus.index(au)] >= min_confidence:
        return math.nan
    value = getattr(face, side)[face.sided_aus.index(au)] if side and au in face.sided_aus else face.intensity[index]
    return min(max(float(value) / MAX_INTENSITY, 0.0), 1.0) if math.isfinite(value) else math.nan


def shows_lids(track: Landmarks) -> bool:
    """Another program's landmarks come without an image, and on them shut eyes read as open."""
    return bool(track.descriptor.size)


def jaw_opening(face: Intensities, min_confidence: float = 0.0) -> float:
    """0 to 1. AU27 begins where AU26 has reached its end, at half the jaw's travel."""
    return (weight(face, 26, "", min_confidence) + weight(face, 27, "", min_confidence)) / 2


def bearing(direction: np.ndarray) -> tuple[float, float]:
    """Yaw to the left and pitch up, in radians from -z."""
    x, y, z = direction.tolist()
    return math.atan2(x, -z), math.atan2(-y, math.hypot(x, z))


def head_angles(face: Landmarks) -> tuple[float, float, float]:
    """Yaw to the left, then pitch up, then roll towards the left shoulder: a neck's order. Radians."""
    turn = rotation(face.angles)
    return *bearing(-turn[:, 2]), math.atan2(turn[1, 0], turn[1, 1])


def eye_angles(face: Landmarks) -> tuple[float, float]:
    """The gaze's yaw and pitch within the head."""
    return bearing(face.gaze @ rotation(face.angles))


def face_axes(face: Landmarks) -> np.ndarray:
    """(3, 3) whose columns point out of the face, to its left and to the scalp, as ROS has a body's x, y and z."""
    return rotation(face.angles)[:, [2, 0, 1]] * (-1, 1, -1)


def gaze_axes(face: Landmarks) -> np.ndarray:
    """(3, 3) whose columns point to the right, down and along the gaze, as an optical frame's do."""
    along = face.gaze / np.linalg.norm(face.gaze.astype(float))
    right = np.cross(rotation(face.angles)[:, 1], along)
    right /= np.linalg.norm(right)
    return np.column_stack([right, np.cross(along, right), along])
