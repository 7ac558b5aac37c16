"""What the consumers read from a face. Whatever cannot be seen is NaN. Left and right are the person's."""

import math

import numpy as np

from facs_au.aus import AUS, EYES_CLOSED, MAX_INTENSITY, MOVEMENTS
from facs_au.common.rigid import rotation
from facs_au.landmarks.eyes import eyes_of
from facs_au.results import Intensities, Landmarks

SIDES = ("left", "right")
SELLION, NOSE_TIP = 27, 30  # among the 68 points
EYES = [np.r_[36:42], np.r_[42:48]]  # right, left
AU_NAMES = {f"AU{au:02}{'_' * bool(side)}{side}": (au, side) for au in AUS for side in ("", *SIDES)}
LEVEL_NAMES = (*AU_NAMES, *MOVEMENTS, "jawOpen")
IRIS_HIDDEN = 0.5  # AU43, from 0 to 1
LIPS_PART = 25


def weight(face: Intensities, au: int, side: str = "", min_confidence: float = 0.0) -> float:
    """An AU from 0 to 1. One that is not measured per side is the same on both."""
    if au not in face.aus or not face.confidence[index := face.aus.index(au)] >= min_confidence:
        return math.nan
    value = getattr(face, side)[face.sided_aus.index(au)] if side and au in face.sided_aus else face.intensity[index]
    return share(float(value) / MAX_INTENSITY)


def share(value: float) -> float:
    """Kept from 0 to 1."""
    return min(max(value, 0.0), 1.0) if math.isfinite(value) else math.nan


def levels(face: Intensities, min_confidence: float = 0.0) -> dict[str, float]:
    """Each of `LEVEL_NAMES` from 0 to 1: the AUs, their sides, the lower face's other movements, the jaw's opening."""
    named = {name: weight(face, au, side, min_confidence) for name, (au, side) in AU_NAMES.items()}
    mouth_seen = not math.isnan(weight(face, LIPS_PART, "", min_confidence))
    both_lips = dict.fromkeys(("upper_lip_roll", "lower_lip_roll"), named["AU28"])  # all that an older model has
    measured = {name: share(value / MAX_INTENSITY) for name, value in face.movements.items() if mouth_seen}
    movements = dict.fromkeys(MOVEMENTS, math.nan) | both_lips | measured
    return named | movements | {"jawOpen": jaw_opening(face, min_confidence)}


def shows_lids(track: Landmarks) -> bool:
    """Another program's landmarks come without an image, and say nothing of whether the eyes are shut."""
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


def visible_gazes(track: Landmarks, face: Intensities) -> dict[str, np.ndarray]:
    """By side, the gaze of each eye that is open and in view: under a lid the tracker can only guess it."""
    sides = [side for side in SIDES if weight(face, EYES_CLOSED, side) < IRIS_HIDDEN or not shows_lids(track)]
    eyes = eyes_of(track) if len(sides) == 2 else None  # they converge only as far as both irises show
    return {"right": eyes.gaze[0], "left": eyes.gaze[1]} if eyes else dict.fromkeys(sides, track.gaze)


def visible_eye_angles(track: Landmarks, face: Intensities) -> dict[str, tuple[float, float]]:
    """Each side's yaw and pitch within the head, and under "" those of both eyes together."""
    gazes, turn = visible_gazes(track, face), rotation(track.angles)
    angles = {side: bearing(gaze @ turn) for side, gaze in gazes.items()}
    unseen = dict.fromkeys(("", *SIDES), (math.nan, math.nan))
    return {**unseen, **angles, "": eye_angles(track)} if gazes else unseen


def face_axes(face: Landmarks) -> np.ndarray:
    """(3, 3) whose columns point out of the face, to its left and to the scalp, as ROS has a body's x, y and z."""
    return rotation(face.angles)[:, [2, 0, 1]] * (-1, 1, -1)


def gaze_axes(face: Landmarks) -> np.ndarray:
    """(3, 3) whose columns point to the right, down and along the gaze, as an optical frame's do."""
    along = face.gaze / np.linalg.norm(face.gaze.astype(float))
    right = np.cross(rotation(face.angles)[:, 1], along)
    right /= np.linalg.norm(right)
    return np.column_stack([right, np.cross(along, right), along])
