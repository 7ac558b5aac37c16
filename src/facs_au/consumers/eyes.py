"""The driver's eyes: blinks, longer closures and PERCLOS."""

import math
from collections import deque
from dataclasses import replace

from facs_au.consumers.episodes import MAX_HALF_FRAME_S, SLACK_S, SLEEPS, Episode, Event, Kind, Recent, Tick
from facs_au.settings import EyeSettings

UNEVEN = 0.15  # how much more than the opener eye both can count as shut, so that a wink closes nothing
RELEASE_S = 0.1  # a stray open frame does not cut a sleep in two
FIRM, EDGE_S = 0.8, 0.4  # PERCLOS's 80%, of the most that the lids read within this time
FULL_SCALE = 0.98  # lids that reach the scale's end do so at about 80% shut, and the rest is cut off
MIN_SEEN_S = 10.0  # for a share or a rate to mean anything


def both_eyes(left: float, right: float) -> float:
    """One closure for the two; NaN if either is."""
    mean = (left + right) / 2
    return mean if math.isnan(mean) else min(mean, min(left, right) + UNEVEN)


class Closure(Episode):
    """Lids that meet read differently on each face, so a closure is found and graded at a low threshold.
    One that is graver than a blink is then timed against its own depth."""

    def __init__(self, settings: EyeSettings) -> None:
        seconds = (0.0, settings.microsleep_s, settings.sleep_s, settings.unresponsive_s)
        super().__init__(dict(zip((Kind.BLINK, *SLEEPS), seconds, strict=True)), RELEASE_S)
        self._settings = settings
        self._latest: deque[tuple[Tick, float]] = deque()
        self.firm_start = self.firm_end = 0.0

    def follow(self, tick: Tick, closure: float) -> list[Event]:
        shut = closure >= (self._settings.reopened if self.active else self._settings.shut)
        events = self.update(tick, None if math.isnan(closure) else shut)
        if shut:
            self._latest.append((tick, closure))
            while self._latest[0][0].time < tick.time - EDGE_S - SLACK_S:
                self._latest.popleft()
            deepest = max(depth for _, depth in self._latest)
            least = FULL_SCALE if deepest >= FULL_SCALE else FIRM * deepest
            firm = [each for each, depth in self._latest if depth >= least]
            if self.duration < EDGE_S - SLACK_S and self.kind is Kind.BLINK:
                self.firm_start = firm[0].time - firm[0].half
            self.firm_end = firm[-1].time + firm[-1].half
        return events

    def finish(self) -> list[Event]:
        self._latest.clear()
        return super().finish()

    def hold(self, start: float, end: float, reason: str = "", doubt_s: float = 0.0) -> list[Event]:
        self.firm_start = self.firm_start if self.active else start
        return super().hold(start, end, reason, doubt_s)

    def _event(self, *, ongoing: bool) -> list[Event]:
        events = super()._event(ongoing=ongoing)
        if self.kind is Kind.BLINK:
            return events
        end = self.end if ongoing else min(self.end, self.firm_end)
        return [replace(event, start=self.firm_start, duration=end - self.firm_start) for event in events]


class Eyes:
    def __init__(self, settings: EyeSettings) -> None:
        self._settings = settings
        self.shut = Closure(settings)
        # A quick blink can pass between two frames without either showing the eyes shut.
        self._dip = Episode({Kind.BLINK: 0.0})
        self._dip_shut = False
        self._seen, self._closed, self._blinks = (Recent(settings.window_s) for _ in range(3))
        self._now = 0.0

    def update(self, tick: Tick, closure: float) -> list[Event]:
        settings, seen, self._now = self._settings, not math.isnan(closure), tick.time
        if seen:
            self._seen.add(tick.time - min(tick.interval, 2 * MAX_HALF_FRAME_S), tick.time)
        dipped = closure >= (settings.blink / 2 if self._dip.active else settings.blink)
        events = self.shut.follow(tick, closure)
        dips = self._dip.update(tick, dipped if seen else None)
        events += [dip for dip in dips if not self._dip_shut and dip.duration <= settings.max_blink_s + SLACK_S]
        self._dip_shut = self._dip.active and (self._dip_shut or self.shut.active)

        if seen and self.beyond_a_blink:
            self._closed.add(self.shut.firm_start, self.shut.firm_end)
            self._seen.add(self.shut.firm_start, tick.time)  # a gap that a closure bridges counts on both sides
        for event in events:
            if event.kind is Kind.BLINK:
                self._blinks.add(event.start, event.start + event.duration)
        return events

    @property
    def beyond_a_blink(self) -> bool:
        """Whether the eyes are shut, and have been for longer than a blink takes."""
        return self.shut.duration > self._settings.max_blink_s + SLACK_S

    @property
    def valid_share(self) -> float:
        """Of the window, or of the time since the start: how much of it the eyes were measured."""
        return min(self._seen.seconds(self._now) / min(self._now, self._settings.window_s), 1.0) if self._now else 0.0

    @property
    def perclos(self) -> float:
        return min(self._per_second_seen(self._closed.seconds(self._now)), 1.0)

    @property
    def blinks(self) -> int:
        return self._blinks.count(self._now)

    @property
    def blinks_per_minute(self) -> float:
        return 60 * self._per_second_seen(self.blinks)

    @property
    def blink_duration_s(self) -> float:
        return self._blinks.seconds(self._now) / self.blinks if self.blinks else math.nan

    def _per_second_seen(self, amount: float) -> float:
        seen_s = self._seen.seconds(self._now)
        return amount / seen_s if seen_s >= MIN_SEEN_S - SLACK_S else math.nan
