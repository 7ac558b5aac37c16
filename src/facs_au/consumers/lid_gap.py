"""Tells lids that meet from lids that hang low, which AU43 alone reads much alike."""

import math
from collections import deque
from statistics import median

from facs_au.consumers.signals import EYES, SELLION, head_angles
from facs_au.results import Landmarks

NOSE_BASE = 33
OPEN_MEMORY_S = 10.0
LATEST_FRAMES, LATEST_CLOSURES, MIN_CLOSURES = 9, 9, 2
SAME_POSE_RADIANS = math.radians(12)
MIN_TRAVEL = 0.25  # of the open gap. Landmarks that move less in a blink tell nothing
AJAR_BELOW = 0.7  # of the way from this person's open gap to the shut one


class LidGap:
    """The landmarks leave a gap between shut lids too, and it differs with the person and the head's pose. So it is
    compared only with that of the same driver's earlier closures in about the same pose."""

    def __init__(self) -> None:
        self._open = math.nan
        self._gaps: deque[float] = deque(maxlen=LATEST_FRAMES)  # of the present closure
        self._least, self._pose = math.inf, (0.0, 0.0)
        self._closures: deque[tuple[float, tuple[float, float]]] = deque(maxlen=LATEST_CLOSURES)

    def update(self, seconds: float, track: Landmarks, *, is_open: bool, is_shut: bool) -> None:
        points = track.pixels.tolist()
        gap = sum(math.dist(points[eye[top]], points[eye[6 - top]]) for eye in EYES for top in (1, 2))
        gap /= math.dist(points[SELLION], points[NOSE_BASE]) + 1e-6
        if is_shut:
            self._gaps.append(gap)
            self._least, self._pose = min(self._least, gap), head_angles(track)[:2]
        elif self._gaps:
            blink = len(self._gaps) < LATEST_FRAMES
            self._closures.append((self._least if blink else median(self._gaps), self._pose))
            self._gaps.clear()
            self._least = math.inf
        if is_open:
            self._open = gap if math.isnan(self._open) else self._open + (gap - self._open) * seconds / OPEN_MEMORY_S

    @property
    def ajar(self) -> bool:
        """Whether the lids are now clearly further apart than when this driver shuts them."""
        alike = sorted(gap for gap, pose in self._closures if math.dist(pose, self._pose) <= SAME_POSE_RADIANS)
        if not self._gaps or len(alike) < MIN_CLOSURES:
            return False
        travel = self._open - alike[len(alike) // 3]  # the frames catch many blinks only part of the way down
        return travel >= MIN_TRAVEL * self._open and self._open - median(self._gaps) < AJAR_BELOW * travel
