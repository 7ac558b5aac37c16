"""Stretches of time in which something holds, and the events that they amount to."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

SLACK_S = 1e-4  # so that no decision hangs on how a stamp was rounded
MAX_HALF_FRAME_S = 0.1
MAX_DOUBT_S = 0.07
BRIDGE_S = 1.0  # an episode goes on across this long a time in which nothing is known


class Kind(StrEnum):
    BLINK = "blink"
    MICROSLEEP = "microsleep"
    SLEEP = "sleep"
    UNRESPONSIVE = "unresponsive"
    YAWN = "yawn"
    DISTRACTION = "distraction"
    DEGRADED = "degraded"


SLEEPS = (Kind.MICROSLEEP, Kind.SLEEP, Kind.UNRESPONSIVE)


@dataclass(frozen=True)
class Event:
    """An episode is announced each time it grows grave enough for a kind, and once more when it is over."""

    kind: Kind
    start: float  # seconds, on the stamps' clock
    duration: float  # so far
    ongoing: bool
    reason: str = ""
    face_id: int | None = None  # the latest driver's


class Tick(NamedTuple):
    """A frame's time. A change between two frames is taken to have come half way."""

    time: float
    interval: float  # since the frame before

    @property
    def half(self) -> float:
        return min(self.interval / 2, MAX_HALF_FRAME_S)


class Episode:
    """Follows one condition from frame to frame.

    grades: the least seconds for each kind, mildest first. A shorter episode gives no event.
    release_s: how long the condition must have failed for the episode to be over.
    """

    def __init__(self, grades: Mapping[Kind, float], release_s: float = 0.0) -> None:
        self.grades = dict(grades)
        self.start: float | None = None
        self.end = 0.0
        self.kind: Kind | None = None
        self._release_s = release_s
        self._reason = ""
        self._held = False
        self._failed_s = 0.0

    @property
    def active(self) -> bool:
        return self.start is not None

    @property
    def duration(self) -> float:
        return 0.0 if self.start is None else self.end - self.start

    def update(self, tick: Tick, holds: bool | None, reason: str = "") -> list[Event]:
        """holds: None if it cannot be told. reason: an event keeps the one of when it was announced."""
        events = self.finish() if tick.time - self.end > BRIDGE_S + SLACK_S else []
        if holds:
            return events + self.hold(tick.time - tick.half, tick.time, reason, tick.half)
        if self._held and self.end < tick.time:
            self.end += tick.half
            self._regrade(max(tick.half, min(tick.interval, MAX_DOUBT_S)))  # either end may be off by half a frame
        self._held = False
        if self.active and holds is not None:
            self._failed_s += tick.interval
            if self._failed_s >= self._release_s - SLACK_S:
                events += self.finish()
        return events

    def hold(self, start: float, end: float, reason: str = "", doubt_s: float = 0.0) -> list[Event]:
        """The condition holds over this time. The doubt about its length goes to the graver kind."""
        self.end = max(end, self.end) if self.active else end
        self.start = start if self.start is None else self.start
        self._held, self._failed_s = True, 0.0
        self._reason = reason if self.kind is None else self._reason
        return self._event(ongoing=True) if self._regrade(doubt_s) and self.kind is not Kind.BLINK else []

    def finish(self) -> list[Event]:
        events = self._event(ongoing=False)
        self.start, self.kind, self._held = None, None, False
        return events

    def _regrade(self, doubt_s: float) -> bool:
        kinds = list(self.grades)
        graver = kinds if self.kind is None else kinds[kinds.index(self.kind) + 1 :]
        reached = [kind for kind in graver if self.duration + doubt_s >= self.grades[kind] - SLACK_S]
        self.kind = reached[-1] if reached else self.kind
        return bool(reached)

    def _event(self, *, ongoing: bool) -> list[Event]:
        if self.start is None or self.kind is None:
            return []
        return [Event(self.kind, self.start, self.duration, ongoing, self._reason)]


class Recent:
    """The stretches of time that reach into the last `window_s` seconds."""

    def __init__(self, window_s: float) -> None:
        self._window_s = window_s
        self.spans: deque[tuple[float, float]] = deque()

    def add(self, start: float, end: float) -> None:
        """Stretches come in the order of their ends, and those that touch are joined."""
        while self.spans and start <= self.spans[-1][1] + SLACK_S:
            earlier = self.spans.pop()
            start, end = min(start, earlier[0]), max(end, earlier[1])
        self.spans.append((start, end))
        self._forget(end)

    def postpone(self, seconds: float) -> None:
        self.spans = deque((start + seconds, end + seconds) for start, end in self.spans)

    def count(self, now: float) -> int:
        self._forget(now)
        return len(self.spans)

    def seconds(self, now: float) -> float:
        self._forget(now)
        return sum(end - max(start, now - self._window_s) for start, end in self.spans)

    def _forget(self, now: float) -> None:
        while self.spans and self.spans[0][1] <= now - self._window_s + SLACK_S:
            self.spans.popleft()
