"""The landmarks' gap between the lids: a second witness where AU43 alone is in doubt."""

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
SLIT, OWN_SLIT = 0.12, 0.6  # of the eye's width, where most open eyes have twice that; and of a person's own opening
STEADYING_S = 0.2


class Slit:
    """Eyes that read as open, but whose lids all but meet. AU43 can take shut eyes for a look down, and then reads 0.
    Some eyes are that narrow by nature, so they must also have narrowed."""

    def __init__(self) -> None:
        self._opening = self._usual = self._seen_s = 0.0

    def update(self, seconds: float, track: Landmarks) -> None:
        """For a frame in which AU43 says that the eyes are open."""
        points = track.points_m.tolist()
        width = sum(math.dist(points[eye[0]], points[eye[3]]) for eye in EYES)
        opening, self._seen_s = _gaps(points) / (2 * width + 1e-9), self._seen_s + seconds
        self._opening += (opening - self._opening) * min(seconds / min(self._seen_s + 1e-9, STEADYING_S), 1)
        if not self.shows:
            self._usual += (opening - self._usual) * seconds / min(self._seen_s + 1e-9, OPEN_MEMORY_S)

    @property
    def shows(self) -> bool:
        return self._opening < min(SLIT, OWN_SLIT * self._usual)


def _gaps(points: list[list[float]]) -> float:
    """The sum of two for each eye."""
    return sum(math.dist(points[eye[top]], points[eye[6 - top]]) for eye in EYES for top in (1, 2))


class LidGap:
    """Tells lids that meet from lids that hang low. The landmarks leave a gap between shut lids too, which differs with
    the person and the pose. So it is compared only with that of the same driver's earlier closures in a like pose."""

    def __init__(self) -> None:
        self._open = math.nan
        self._gaps: deque[float] = deque(maxlen=LATEST_FRAMES)  # of the present closure
        self._least, self._pose = math.inf, (0.0, 0.0)
        self._closures: deque[tuple[float, tuple[float, float]]] = deque(maxlen=LATEST_CLOSURES)

    def update(self, seconds: float, track: Landmarks, *, is_open: bool, is_shut: bool) -> None:
        points = track.pixels.tolist()
        gap = _gaps(points) / (math.dist(points[SELLION], points[NOSE_BASE]) + 1e-6)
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
