"""Landmarks that another program found, as results of the landmark stage."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from facs_au.features.distances import STABLE
from facs_au.frame import Frame
from facs_au.landmarks.geometry import HEAD_FILE
from facs_au.landmarks.topology import to_68
from facs_au.results import CROP_SIZE, Landmarks
from facs_au.rigid import angles_of, fit_similarity, rotation

SAME_PLACE = 0.5  # of a face's width in the image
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


class Follower:
    """Gives ids by place. OpenFace hands a lost face's number to the next person, and its ROS node gives none."""

    def __init__(self, max_faces: int, keep_id_s: float, *, stills: bool = False) -> None:
        self._max_faces, self._keep_id_s, self._stills = max_faces, keep_id_s, stills
        self._ids = itertools.count()
        self._seen: dict[int, tuple[Landmarks, float]] = {}

    def process(self, stamp: float, faces: Iterable[Landmarks]) -> list[Landmarks]:
        if self._stills:
            self._ids, self._seen = itertools.count(), {}
        free = {key: seen for key, seen in self._seen.items() if 0 <= stamp - seen[1] <= self._keep_id_s}
        followed = []
        for face in sorted(faces, key=_width, reverse=True)[: self._max_faces]:
            gaps = {key: math.dist(old.pixels.mean(0), face.pixels.mean(0)) for key, (old, _) in free.items()}
            nearest = min(gaps, key=gaps.__getitem__, default=-1)
            is_same = gaps.get(nearest, math.inf) < SAME_PLACE * _width(face)
            followed.append(replace(face, id=free.pop(nearest)[0].id if is_same else next(self._ids)))
        self._seen = free | {face.id: (face, stamp) for face in followed}
        return followed


def _width(face: Landmarks) -> float:
    return float(np.ptp(face.pixels, axis=0).max())
