"""Landmarks that another program found, as results of the landmark stage."""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np

from facs_au.common.head import HEAD_FILE, STABLE
from facs_au.common.rigid import angles_of, fit_similarity, rotation
from facs_au.common.topology import to_68
from facs_au.frame import Frame
from facs_au.results import CROP_SIZE, Landmarks

_BLANK = np.zeros((1, 1), np.uint8)
_NO_CROP = np.zeros((CROP_SIZE, CROP_SIZE), np.uint8)


def foreign_face(
    points_mm: np.ndarray,
    pixels: np.ndarray,
    position_mm: np.ndarray,
    angles: np.ndarray,
    gaze: np.ndarray,
    confidence: float,
) -> Landmarks | None:
    """None for a fit that failed. A gaze of zeros is not known, and is taken to follow the head."""
    numbers = np.concatenate([points_mm, pixels, position_mm, angles, gaze], axis=None)
    if not (np.abs(numbers) < 1e6).all() or min(position_mm[2], *np.ptp(points_mm[36:, :2], axis=0), confidence) <= 0:
        return None
    gaze = gaze / math.hypot(*gaze) if gaze.any() else -rotation(angles)[:, 2]
    return Landmarks(
        id=-1,
        confidence=float(np.float32(min(confidence, 1))),
        points_m=(points_mm / 1000).astype(np.float32),
        pixels=pixels.astype(np.float32),
        position_m=(position_mm / 1000).astype(np.float32),
        angles=angles.astype(np.float32),
        gaze=gaze.astype(np.float32),
        depth_used=False,
        crop=_NO_CROP,
        crop_from_image=np.eye(2, 3, dtype=np.float32),
        descriptor=np.empty(0, np.float32),
    )


def fitted_pose(points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Position in millimetres and angles of (68, 3) points, from those that expressions do not move."""
    _, turn, position_mm = fit_similarity(_average_head()[STABLE], points_mm[STABLE])
    return position_mm, angles_of(turn)


@cache
def _average_head() -> np.ndarray:
    return to_68(np.load(HEAD_FILE).astype(float))


def landmarks_only(faces: Iterable[Landmarks], stamp: float) -> Frame:
    return Frame(_BLANK, stamp, faces=tuple(faces))
