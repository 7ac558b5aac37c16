"""The driver monitor: faces in, the driver's state and events out."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from facs_au.consumers.attention import Attention, AttentionMonitor
from facs_au.consumers.drive_clock import DriveClock
from facs_au.consumers.drowsiness import Drowsiness, Level
from facs_au.consumers.episodes import SLACK_S, SLEEPS, Episode, Event, Kind, Tick
from facs_au.consumers.eyes import EyeMonitor
from facs_au.consumers.nods import NodDetector
from facs_au.consumers.occupant import SMILE, Evidence, Occupant
from facs_au.consumers.road import Direction
from facs_au.consumers.seat import Seat
from facs_au.consumers.signals import jaw_opening, shows_lids, weight
from facs_au.errors import InputError
from facs_au.results import Intensities, Landmarks
from facs_au.settings import DriverSettings, load_settings

RATE_WINDOW_S = 0.5
RATE_TOLERANCE = 0.95  # a camera that is set to the least rate jitters around it
RECOVERED_AFTER_S = 0.3
MAX_AGEING_S = 10.0  # of the record during one gap in the stamps, which may be a step of the clock
JAW_CLOSING = 0.75  # of the opening at which a yawn begins
NO_FRAMES = "no frames"


@dataclass(frozen=True, kw_only=True)
class DriverState:
    """A number that is not known is NaN."""

    level: Level
    reasons: tuple[str, ...]  # for any level but alert
    face_id: int | None = None  # None while the driver is not in view
    closure_left: float = math.nan  # the share of this person's own eye opening that is shut
    closure_right: float = math.nan
    closed_s: float = math.nan  # how long the eyes have been shut
    perclos: float = math.nan
    valid_share: float = 0.0  # of PERCLOS's window: how much of it the eyes were measured
    blinks_per_minute: float = math.nan
    blink_duration_s: float = math.nan
    attention: Attention = field(default_factory=Attention)
    ongoing: tuple[Kind, ...] = ()  # the events that are announced and not over
    events: tuple[Event, ...] = ()  # those that this frame announces or ends


class _DriverRecord(msgspec.Struct, tag="driver record 1"):
    """What one monitor hands to the next. Times are the drive's own."""

    time: float
    spans: dict[str, list[tuple[float, float]]]
    roads: dict[str, tuple[Direction, float]]  # with the seconds that each was learned from
    place_m: tuple[float, float, float] | None
    seated_s: float
    eyes_shut: bool
    slumped: bool


class DriverMonitor:
    """Takes one camera's frames in order, those without a face too. All its time comes from their stamps.

    record: what an earlier monitor's `record()` gave, to go on with its drive.
    """

    def __init__(self, settings: DriverSettings | None = None, record: bytes | None = None) -> None:
        self._settings = settings or load_settings().driver
        self._reset()
        if record is not None:
            self._restore(record)

    def _reset(self) -> None:
        settings = self._settings
        self._clock = DriveClock()
        self._times: deque[float] = deque()
        self._seat, self._eyes, self._nods = Seat(settings), EyeMonitor(settings.eyes), NodDetector(settings)
        self._attention, self._drowsiness = AttentionMonitor(settings.attention), Drowsiness(settings.drowsiness)
        self._yawn = Episode({Kind.YAWN: settings.yawn.least_s})
        self._fault = Episode({Kind.DEGRADED: settings.degraded_after_s}, RECOVERED_AFTER_S)
        self._episodes = (self._eyes.shut, self._yawn, self._attention.glance, self._attention.unanswered, self._fault)
        self._records = self._eyes.records | self._attention.records | self._drowsiness.records

    def process(
        self,
        stamp: float,
        tracks: Sequence[Landmarks],
        intensities: Sequence[Intensities],
        speed_mps: float | None = None,
    ) -> DriverState:
        """speed_mps: the vehicle's. Without it, the vehicle counts as moving."""
        tick = self._clock.tick(stamp)
        if tick is None:
            return DriverState(level=Level.UNKNOWN, reasons=("the stamps do not advance",), ongoing=self._ongoing())
        events = []
        if tick.interval >= self._settings.degraded_after_s:
            events = self._fault.hold(tick.time - tick.interval, tick.time, NO_FRAMES)
        if tick.interval > MAX_AGEING_S:
            for record in self._records.values():
                record.postpone(tick.interval - MAX_AGEING_S)
        alarm = self._eyes.last_seen_shut or self._attention.slumped
        driver = self._seat.find(tick, tracks, intensities, alarm=alarm)
        state = self._assess(tick, driver, math.nan if speed_mps is None else speed_mps)
        return replace(state, events=self._dated([*events, *state.events]))

    def silence(self, seconds: float, since: float) -> DriverState:
        """The state when a live camera has sent nothing for so long. since: the stamp at which that began."""
        self._clock.begin(since)
        events = self._dated(self._fault.hold(self._clock.time, self._clock.time + seconds, NO_FRAMES))
        return DriverState(level=Level.UNKNOWN, reasons=(NO_FRAMES,), ongoing=self._ongoing(), events=events)

    def finish(self) -> list[Event]:
        """End the drive, and with it the events that are still going on."""
        events = self._dated([event for episode in self._episodes for event in episode.finish()])
        self._reset()
        return list(events)

    def record(self) -> bytes:
        """The drive's history, for a monitor that takes this one's place. It holds times and angles, and no face."""
        seat, roads = self._seat, self._attention.roads
        return msgspec.json.encode(
            _DriverRecord(
                time=self._clock.time,
                spans={name: list(record.spans) for name, record in self._records.items()},
                roads={name: (road.direction, road.learned_s) for name, road in roads.items() if road.direction},
                place_m=None if seat.place_m is None else seat.place_m.tolist(),
                seated_s=seat.seated_s,
                eyes_shut=self._eyes.last_seen_shut,
                slumped=self._attention.slumped,
            )
        )

    def _restore(self, data: bytes) -> None:
        try:
            record = msgspec.json.decode(data, type=_DriverRecord)
            for name, spans in record.spans.items():
                self._records[name].spans.extend(spans)
            for name, (direction, seconds) in record.roads.items():
                self._attention.roads[name].add(direction, seconds)
        except (KeyError, msgspec.DecodeError) as error:
            raise InputError(f"the driver's record is damaged, or of another release ({error})") from error
        self._clock, self._seat.seated_s = DriveClock(record.time), record.seated_s
        if self._seat.place_m is None and record.place_m:
            self._seat.place_m = np.array(record.place_m)
        self._eyes.last_seen_shut = record.eyes_shut
        self._attention.slumped = self._attention.head_away = record.slumped

    def _assess(self, tick: Tick, driver: Occupant | None, speed_mps: float) -> DriverState:
        eyes, attention = self._eyes, self._attention
        if self._seat.changed:
            eyes.new_driver()
            attention.new_driver()
            self._nods = NodDetector(self._settings)
        slow = self._too_slow(tick)
        fault = _fault_of(driver) or "frame rate too low" * slow
        events = self._fault.update(tick, bool(fault), fault)

        # Sunglasses that are being put on can pass for shut eyes. So a sleep behind them ends if the head stays up.
        upright = driver is not None and not (attention.slumped or attention.head_away)
        unseen_sleep = not upright or (eyes.shut.kind in SLEEPS and not eyes.hidden_for_long)
        signs = eyes.update(tick, driver, may_sleep_unseen=unseen_sleep) + self._yawn.update(tick, self._gapes(driver))
        self._drowsiness.note(signs)
        if driver and (nod := self._nods.update(tick, driver)):
            self._drowsiness.records["nod"].add(*nod)
        sees_gaze = driver is not None and driver.closure < self._settings.eyes.shut and eyes.show_the_gaze
        events += signs + attention.update(tick, driver, speed_mps, sees_gaze=sees_gaze, asleep=eyes.beyond_a_blink)

        level, reasons = self._level(driver, fault)
        seen = driver is not None and not math.isnan(driver.closure)
        return DriverState(
            level=level,
            reasons=reasons,
            face_id=driver.track.id if driver else None,
            closure_left=driver.left if driver else math.nan,
            closure_right=driver.right if driver else math.nan,
            closed_s=eyes.shut.duration if seen or eyes.shut.kind in SLEEPS else math.nan,
            perclos=eyes.perclos,
            valid_share=eyes.valid_share,
            blinks_per_minute=math.nan if slow else eyes.blinks_per_minute,
            blink_duration_s=math.nan if slow else eyes.blink_duration_s,
            attention=attention.state,
            ongoing=self._ongoing(),
            events=tuple(events),
        )

    def _level(self, driver: Occupant | None, fault: str) -> tuple[Level, tuple[str, ...]]:
        """Alert takes a live driver with open eyes. Signs of drowsiness outlast a short fault, and sleep any."""
        signs = self._drowsiness.signs(self._clock.time, self._eyes)
        unanswered, degraded = self._attention.unanswered.kind is not None, self._fault.kind is not None
        if unanswered and not self._eyes.seen_open and self._attention.slumped:
            signs.insert(0, (Level.ASLEEP, "the head has slumped"))
        level = signs[0][0] if signs else Level.ALERT
        doubt = fault or "sensing is recovering" * degraded
        if driver and level is Level.ALERT:
            doubt = doubt or self._doubt(driver)
        if (doubt and level is Level.ALERT) or (degraded and level is not Level.ASLEEP):
            level = Level.UNKNOWN
        return level, tuple(filter(None, [doubt, *(reason for _, reason in signs)]))

    def _doubt(self, driver: Occupant) -> str:
        """What keeps a driver in clear view from being called alert."""
        doubts = {
            "no response to the warning": self._attention.unanswered.kind is not None,
            "eyes not seen open": not self._eyes.seen_open,
            "no sign of life yet": driver.evidence < Evidence.MOVED,
            "no blink of late": driver.blink_overdue,
            "a face that may be the driver's has its eyes shut": self._seat.contested,
        }
        return next((doubt for doubt, holds in doubts.items() if holds), "")

    def _ongoing(self) -> tuple[Kind, ...]:
        return tuple(dict.fromkeys(each.kind for each in self._episodes if each.kind and each.kind is not Kind.BLINK))

    def _too_slow(self, tick: Tick) -> bool:
        times = self._times
        times.append(tick.time)
        while len(times) > 2 and times[1] <= tick.time - RATE_WINDOW_S + SLACK_S:
            times.popleft()
        slow = len(times) - 1 < RATE_TOLERANCE * self._settings.min_fps * (tick.time - times[0])
        if tick.interval > RATE_WINDOW_S and len(times) > 1:  # a gap says nothing of the rate after it
            times.popleft()
        return slow

    def _gapes(self, driver: Occupant | None) -> bool | None:
        """A laugh opens the mouth as long as a yawn does, but with a smile; speech never holds it open."""
        settings, least = self._settings.yawn, self._settings.min_confidence
        if driver is None or math.isnan(opening := jaw_opening(driver.face, least)):
            return None
        smiling = weight(driver.face, SMILE) >= settings.max_smile
        return opening >= settings.jaw * (JAW_CLOSING if self._yawn.active else 1) and not smiling

    def _dated(self, events: Sequence[Event]) -> tuple[Event, ...]:
        driver = self._seat.driver_id
        return tuple(replace(event, start=self._clock.stamp_of(event.start), face_id=driver) for event in events)


def _fault_of(driver: Occupant | None) -> str:
    if driver is None:
        return "no driver in view"
    if not shows_lids(driver.track):
        return "OpenFace's landmarks do not show eye closure"
    return "eyes not visible" if math.isnan(driver.closure) else driver.lifeless
