"""A drowsy nod: the head sinks and is caught again."""

import math
from typing import NamedTuple

from facs_au.consumers.episodes import Tick
from facs_au.consumers.occupant import Occupant
from facs_au.consumers.road import in_degrees
from facs_au.consumers.signals import eye_angles, head_angles
from facs_au.settings import DriverSettings

POSTURE_S = 5.0  # over which the head's usual direction is averaged
BEGINS = 0.3  # a dip lasts while the head is down by this share of a nod
BOTTOM = 0.8  # of its depth
LENGTH_S = (0.4, 4.0)  # a shorter dip is a bump or a yes, and a longer one a new posture
LIDS_DOWN_S = 0.4
SINKING_S = 0.3
JERK = 2.0  # times faster that a sunk head comes back up
LOOK_DOWN_DEGREES = 7.0  # the eyes lead a look down, and stay behind in a nod


class _Sample(NamedTuple):
    time: float
    seconds: float
    aside: float  # degrees from the usual
    down: float
    eyes_down: float  # within the head; NaN if they are hidden
    lids_down: bool


class NodDetector:
    def __init__(self, settings: DriverSettings) -> None:
        self._degrees, self._lids = settings.drowsiness.nod_degrees, settings.eyes.reopened
        self._usual: tuple[float, ...] | None = None  # the head's yaw and pitch, and the eyes' pitch
        self._dip: list[_Sample] = []

    def update(self, tick: Tick, driver: Occupant) -> tuple[float, float] | None:
        """The start and end of the nod that ends in this frame."""
        now = (*in_degrees(head_angles(driver.track)), math.degrees(eye_angles(driver.track)[1]))
        if self._usual is None or (self._dip and tick.time - self._dip[0].time > LENGTH_S[1]):
            self._usual, self._dip = now, []
        aside, down, eyes_down = (usual - angle for usual, angle in zip(self._usual, now, strict=True))
        if down >= BEGINS * self._degrees:
            eyes_down = math.nan if math.isnan(driver.closure) else eyes_down
            lids_down = driver.closure >= self._lids
            self._dip.append(_Sample(tick.time, 2 * tick.half, aside, down, eyes_down, lids_down))
            if driver.narrowed:  # laughter rocks the head too
                self._dip.clear()
            return None
        share = 2 * tick.half / POSTURE_S
        self._usual = tuple(usual + share * (angle - usual) for usual, angle in zip(self._usual, now, strict=True))
        dip, self._dip = self._dip, []
        return (dip[0].time, tick.time) if dip and self._is_nod(dip, tick.time) else None

    def _is_nod(self, dip: list[_Sample], end: float) -> bool:
        start, deepest = dip[0].time, max(dip, key=lambda sample: sample.down)
        if deepest.down < max(self._degrees, abs(deepest.aside)) or end - start < LENGTH_S[0]:
            return False
        if sum(sample.seconds for sample in dip if sample.lids_down) >= LIDS_DOWN_S:
            return True
        bottom = [sample for sample in dip if sample.down >= BOTTOM * deepest.down]
        sinking_s, rising_s = bottom[0].time - start, end - bottom[-1].time
        eyes = [sample.eyes_down for sample in bottom if not math.isnan(sample.eyes_down)]
        if eyes:
            return sinking_s >= SINKING_S and sum(eyes) / len(eyes) < LOOK_DOWN_DEGREES
        return sinking_s >= max(SINKING_S, JERK * rising_s)
