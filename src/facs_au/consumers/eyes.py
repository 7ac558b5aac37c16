"""The driver's eyes: blinks, longer closures and PERCLOS."""

import math
from collections import deque
from dataclasses import replace

from facs_au.consumers.episodes import MAX_HALF_FRAME_S, SLACK_S, SLEEPS, Episode, Event, Kind, Recent, Tick
from facs_au.consumers.lid_gap import LidGap, Slit
from facs_au.consumers.occupant import Occupant, least_shut
from facs_au.consumers.signals import eye_angles
from facs_au.settings import EyeSettings

RELEASE_S = 0.1  # a stray open frame does not cut a sleep in two
FIRM, EDGE_S = 0.8, 0.4  # a long closure is timed at this share of the most that the lids read within this time
MIN_SEEN_S = 10.0  # for a share or a rate to mean anything
ROLL_RADIANS = math.radians(15)  # lids that dip while the eyes travel this far only follow them
SWING, MAX_SWINGS, SWINGS_WITHIN_S = 0.12, 6, 4.0  # three blinks; a reading that swings more often is a guess
LOWERED_RADIANS = math.radians(20)  # lids that meet can pass for a look this far down, so that shows no open eyes
LATEST_PEAKS, MIN_PEAKS = 12, 3
SEEN_OPEN_S = 1.0  # before the eyes count as open, at first and after they were hidden or low for a while


class Closure(Episode):
    """Lids that meet read differently on each face, so a closure is found and graded at a low threshold.
    One that is graver than a blink is then timed against its own depth."""

    def __init__(self, settings: EyeSettings) -> None:
        seconds = (0.0, settings.microsleep_s, settings.sleep_s, settings.unresponsive_s)
        super().__init__(dict(zip((Kind.BLINK, *SLEEPS), seconds, strict=True)), RELEASE_S)
        self._settings = settings
        self._latest: deque[tuple[Tick, float]] = deque()
        self._firm_start = self._firm_end = 0.0

    def follow(self, tick: Tick, closure: float, since: float | None) -> list[Event]:
        """since: when these eyes shut, if that is known. It is earlier when a laugh or another face hid it."""
        deepest = max((depth for _, depth in self._latest), default=0.0)
        least = least_shut(self._settings, deepest, self.duration) if self.active else self._settings.shut
        shut, events = closure >= least, []
        if since is not None and not self.active and max(since, self.end) < tick.time - RELEASE_S - tick.half:
            shut, events = True, self.hold(max(since, self.end + 2 * SLACK_S), tick.time)
        # Lids that were shut for longer than a blink, and now read half open, may only be hard to read.
        doubtful = not shut and closure >= self._settings.blink and self.duration > self._settings.max_blink_s
        events += self.update(tick, None if math.isnan(closure) or doubtful else shut)
        if shut:
            self._latest.append((tick, closure))
            while self._latest[0][0].time < tick.time - EDGE_S - SLACK_S:
                self._latest.popleft()
            least = FIRM * max(depth for _, depth in self._latest)
            firm = [each for each, depth in self._latest if depth >= least]
            if self.duration < EDGE_S - SLACK_S and self.kind is Kind.BLINK:
                self._firm_start = firm[0].time - firm[0].half
            self._firm_end = firm[-1].time + firm[-1].half
        return events

    def finish(self) -> list[Event]:
        self._latest.clear()
        return super().finish()

    def hold(self, start: float, end: float, reason: str = "", doubt_s: float = 0.0) -> list[Event]:
        self._firm_start = self._firm_start if self.active else start
        return super().hold(start, end, reason, doubt_s)

    def _event(self, *, ongoing: bool) -> list[Event]:
        events = super()._event(ongoing=ongoing)
        if self.kind is Kind.BLINK:
            return events
        end = self.end if ongoing else min(self.end, self._firm_end)
        return [replace(event, start=self._firm_start, duration=end - self._firm_start) for event in events]


class FullClosure:
    """What one driver's lids read when they meet."""

    def __init__(self) -> None:
        self.level, self._peak = 1.0, 0.0
        self._peaks: deque[float] = deque(maxlen=LATEST_PEAKS)

    def update(self, closure: float, *, is_shut: bool) -> None:
        if is_shut:
            self._peak = max(self._peak, closure)
        elif self._peak:
            self._peaks.append(self._peak)
            self._peak = 0.0
            if len(self._peaks) >= MIN_PEAKS:  # the frames catch many blinks only part of the way down
                self.level = sorted(self._peaks)[-1 - len(self._peaks) // 4]


class EyeMonitor:
    def __init__(self, settings: EyeSettings) -> None:
        self._settings = settings
        self.shut = Closure(settings)
        self.last_seen_shut = False  # for longer than a blink
        self.records = {name: Recent(settings.window_s) for name in ("seen", "closed", "blinks")}
        # A quick blink can pass between two frames without either showing the eyes shut.
        self._dip = Episode({Kind.BLINK: 0.0})
        self._dip_shut, self._look_before_dip = False, (0.0, 0.0)
        self._closed: list[tuple[float, float]] = []  # of a closure that may yet be a blink
        self._swings: deque[float] = deque(maxlen=MAX_SWINGS + 1)  # when the closure last turned round
        self._extreme, self._rising = 0.0, False
        self._now = self._seen_at = self._not_open_s = 0.0
        self.new_driver()

    def new_driver(self) -> None:
        self._open_s, self._gap, self._slit, self._full = 0.0, LidGap(), Slit(), FullClosure()

    def update(self, tick: Tick, driver: Occupant | None, *, may_sleep_unseen: bool) -> list[Event]:
        """may_sleep_unseen: eyes that were last seen shut are taken to stay so while they cannot be seen."""
        settings, self._now = self._settings, tick.time
        closure = driver.closure if driver else math.nan
        if driver and driver.frozen and closure < settings.reopened:
            closure = math.nan  # an old picture of open eyes shows nothing. One of shut eyes still raises the alarm
        seen = not math.isnan(closure)
        if driver and seen:
            events = self.shut.follow(tick, 0.0 if driver.narrowed else closure, driver.shut_since)
            self._measure(tick, closure, driver)
        else:
            events = self.shut.follow(tick, 1.0 if self.last_seen_shut and may_sleep_unseen else math.nan, None)
        self.last_seen_shut = self.shut.active and (self.last_seen_shut or (seen and self.beyond_a_blink))
        events += self._dips(tick, closure, driver)
        for event in events:
            if event.kind is Kind.BLINK:
                self.records["blinks"].add(event.start, event.start + event.duration)

        is_open = closure < min(settings.open, settings.reopened)
        if driver and is_open:
            self._slit.update(2 * tick.half, driver.track)
            is_open = not self._slit.shows
        self._not_open_s = 0.0 if is_open else self._not_open_s + tick.interval
        if self._not_open_s > settings.max_blink_s + SLACK_S:
            self._open_s = 0.0
        elif driver and is_open and eye_angles(driver.track)[1] > -LOWERED_RADIANS:
            self._open_s += 2 * tick.half
        return events

    def _measure(self, tick: Tick, closure: float, driver: Occupant) -> None:
        self._seen_at, deep = tick.time, closure >= self._settings.perclos_from * self._full.level - SLACK_S
        self._full.update(closure, is_shut=closure >= self._settings.shut)
        self._gap.update(2 * tick.half, driver.track, is_open=closure < self._settings.blink / 2, is_shut=deep)
        retreat = self._extreme - closure if self._rising else closure - self._extreme
        if retreat >= SWING:
            self._swings.append(tick.time)
            self._rising = not self._rising
        if not 0 <= retreat < SWING:
            self._extreme = closure
        self.records["seen"].add(tick.time - min(tick.interval, 2 * MAX_HALF_FRAME_S), tick.time)
        if not self.shut.active:
            self._closed.clear()
        elif deep:
            self._closed.append((tick.time - 2 * tick.half, tick.time))
        if self.beyond_a_blink:
            for span in () if self._gap.ajar else self._closed:
                self.records["closed"].add(*span)
            self._closed.clear()

    def _dips(self, tick: Tick, closure: float, driver: Occupant | None) -> list[Event]:
        settings = self._settings
        dipped = closure >= (settings.blink / 2 if self._dip.active else settings.blink)
        dips = self._dip.update(tick, None if math.isnan(closure) else dipped)
        look = eye_angles(driver.track) if driver else self._look_before_dip
        rolled = math.dist(look, self._look_before_dip) > ROLL_RADIANS
        blinks = [
            dip for dip in dips if not (self._dip_shut or rolled) and dip.duration <= settings.max_blink_s + SLACK_S
        ]
        self._dip_shut = self._dip.active and (self._dip_shut or self.shut.active)
        self._look_before_dip = self._look_before_dip if self._dip.active else look
        return blinks

    @property
    def seen_open(self) -> bool:
        """Whether the eyes have been clearly open of late, blinks aside."""
        unsteady = len(self._swings) > MAX_SWINGS and self._now - self._swings[0] < SWINGS_WITHIN_S
        return self._open_s >= SEEN_OPEN_S - SLACK_S and not unsteady

    @property
    def hidden_for_long(self) -> bool:
        return self._now - self._seen_at > self._settings.unresponsive_s

    @property
    def show_the_gaze(self) -> bool:
        """Lids that stay low are a look down. On their way through a blink they make the gaze jump."""
        return not self.shut.active and not (self._dip.active and self._dip.duration <= self._settings.max_blink_s)

    @property
    def beyond_a_blink(self) -> bool:
        """Whether the eyes are shut, and have been for longer than a blink takes."""
        return self.shut.duration > self._settings.max_blink_s + SLACK_S

    @property
    def valid_share(self) -> float:
        """Of the window, or of the time since the start: how much of it the eyes were measured."""
        seen_s = self.records["seen"].seconds(self._now)
        return min(seen_s / min(self._now, self._settings.window_s), 1.0) if self._now else 0.0

    @property
    def perclos(self) -> float:
        return min(self._per_second_seen(self.records["closed"].seconds(self._now)), 1.0)

    @property
    def blinks(self) -> int:
        return self.records["blinks"].count(self._now)

    @property
    def blinks_per_minute(self) -> float:
        return 60 * self._per_second_seen(self.blinks)

    @property
    def blink_duration_s(self) -> float:
        return self.records["blinks"].seconds(self._now) / self.blinks if self.blinks else math.nan

    def _per_second_seen(self, amount: float) -> float:
        seen_s = self.records["seen"].seconds(self._now)
        return amount / seen_s if seen_s >= MIN_SEEN_S - SLACK_S else math.nan
