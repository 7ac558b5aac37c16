"""Ids for faces that another program found."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from facs_au.landmarks.limit import FaceLimit
from facs_au.results import Landmarks

KEEP_ID_S = 0.5  # where it is not set. Shorter than the tracker's, as only the place tells who comes back
SAME_PLACE = 0.5  # of a face's width in the image


class Follower:
    """Gives ids by place. OpenFace hands a lost face's number to the next person, and its ROS node gives none."""

    def __init__(self, max_faces: int | None, keep_id_s: float | None, *, stills: bool = False) -> None:
        self._limit, self._stills = FaceLimit(max_faces, stills=stills), stills
        self._keep_id_s = KEEP_ID_S if keep_id_s is None else keep_id_s
        self._ids = itertools.count()
        self._seen: dict[int, tuple[Landmarks, float]] = {}

    def process(self, stamp: float, faces: Iterable[Landmarks]) -> list[Landmarks]:
        if self._stills:
            self._ids, self._seen = itertools.count(), {}
        free = {key: seen for key, seen in self._seen.items() if 0 <= stamp - seen[1] <= self._keep_id_s}
        followed, largest_first = [], sorted(faces, key=_width, reverse=True)
        self._limit.note(len(largest_first))
        for face in largest_first[: self._limit.count]:
            gaps = {key: math.dist(old.pixels.mean(0), face.pixels.mean(0)) for key, (old, _) in free.items()}
            nearest = min(gaps, key=gaps.__getitem__, default=-1)
            is_same = gaps.get(nearest, math.inf) < SAME_PLACE * _width(face)
            followed.append(replace(face, id=free.pop(nearest)[0].id if is_same else next(self._ids)))
        self._seen = free | {face.id: (face, stamp) for face in followed}
        return followed


def _width(face: Landmarks) -> float:
    return float(np.ptp(face.pixels, axis=0).max())
