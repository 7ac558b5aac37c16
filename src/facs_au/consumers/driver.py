"""The driver monitor: faces in, the driver's state and events out."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from facs_au.aus import EYES_CLOSED
from facs_au.consumers.attention import Attention
from facs_au.consumers.drowsiness import Drowsiness, Level
from facs_au.consumers.episodes import SLACK_S, Episode, Event, Kind, Tick
from facs_au.consumers.eyes import Eyes, both_eyes
from facs_au.consumers.seat import Seat
from facs_au.consumers.signals import SIDES, jaw_opening, shows_lids, weight
from facs_au.results import Intensities, Landmarks
from facs_au.settings import DriverSettings, load_settings

RATE_WINDOW_S = 0.5
RATE_TOLERANCE = 0.95  # a camera that is set to the least rate jitters around it
RECOVERED_AFTER_S = 0.3
SEEN_OPEN_S = 1.0  # before a driver is called alert
RESTART_S = 1.0  # a stamp this far back starts a new drive; a nearer one is a late frame
JAW_CLOSING = 0.75  # of the opening at which a yawn begins
SMILE = 12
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
    ongoing: tuple[Kind, ...] = ()  # the events that are announced and not over
    events: tuple[Event, ...] = ()  # those that this frame announces or ends


class DriverMonitor:
    """Takes one camera's frames in order, those without a face too. All its time comes from their stamps."""

    def __init__(self, settings: DriverSettings | None = None) -> None:
        self._settings = settings or load_settings().driver
        self._reset()

    def _reset(self) -> None:
        settings = self._settings
        self._origin, self._time, self._open_s = math.nan, 0.0, 0.0
        self._times: deque[float] = deque()
        self._seat, self._eyes = Seat(settings.seat), Eyes(settings.eyes)
        self._attention, self._drowsiness = Attention(settings.attention), Drowsiness(settings.drowsiness)
        self._yawn = Episode({Kind.YAWN: settings.yawn.least_s})
        self._fault = Episode({Kind.DEGRADED: settings.degraded_after_s}, RECOVERED_AFTER_S)
        self._episodes = (self._eyes.shut, self._yawn, self._attention.glance, self._fault)

    def process(self, stamp: float, tracks: Sequence[Landmarks], intensities: Sequence[Intensities]) -> DriverState:
        ended = self.finish() if not self._times or stamp < self._origin + self._time - RESTART_S else []
        self._origin = self._origin if self._times else stamp
        time = round(stamp - self._origin, 6)  # finer digits depend on the epoch, not on the recording
        if self._times and time <= self._time:
            return DriverState(level=Level.UNKNOWN, reasons=("the stamps do not advance",))
        tick = Tick(time, time - self._time)
        gap = self._go_without_frames(tick.interval) if tick.interval >= self._settings.degraded_after_s else []
        index = self._seat.find(2 * tick.half, tracks)
        state = self._assess(tick, *((None, None) if index is None else (tracks[index], intensities[index])))
        return replace(state, events=(*ended, *self._dated([*gap, *state.events])))

    def silence(self, seconds: float, since: float) -> DriverState:
        """The state when a live camera has sent nothing for so long. since: the stamp at which that began."""
        self._origin = since if math.isnan(self._origin) else self._origin
        events = self._dated(self._go_without_frames(seconds))
        ongoing = (Kind.DEGRADED,) if self._fault.kind else ()
        return DriverState(level=Level.UNKNOWN, reasons=(NO_FRAMES,), ongoing=ongoing, events=events)

    def finish(self) -> list[Event]:
        """End the drive, and with it the events that are still going on."""
        events = self._dated([event for episode in self._episodes for event in episode.finish()])
        self._reset()
        return list(events)

    def _assess(self, tick: Tick, track: Landmarks | None, face: Intensities | None) -> DriverState:
        settings, eyes = self._settings, self._eyes
        if track is None or face is None:
            left, right, unseen = math.nan, math.nan, "no driver in view"
        elif not shows_lids(track):
            left, right, unseen = math.nan, math.nan, "OpenFace's landmarks do not show eye closure"
        else:
            left, right = (weight(face, EYES_CLOSED, side, settings.min_confidence) for side in SIDES)
            unseen = "eyes not visible"
        closure = both_eyes(left, right)
        eyes_open, slow = closure < settings.eyes.blink, self._too_slow(tick)
        fault = unseen if math.isnan(closure) else "frame rate too low" * slow

        events = self._fault.update(tick, bool(fault), fault) + eyes.update(tick, closure)
        events += self._yawn.update(tick, self._gapes(face))
        events += self._attention.update(tick, track, eyes_open=eyes_open, asleep=eyes.beyond_a_blink)
        self._drowsiness.note(events)
        self._time, self._open_s = tick.time, self._open_s + 2 * tick.half * (closure < settings.eyes.shut)

        level, reasons = self._level(fault)
        return DriverState(
            level=level,
            reasons=reasons,
            face_id=track.id if track else None,
            closure_left=left,
            closure_right=right,
            closed_s=math.nan if math.isnan(closure) else eyes.shut.duration,
            perclos=eyes.perclos,
            valid_share=eyes.valid_share,
            blinks_per_minute=math.nan if slow else eyes.blinks_per_minute,
            blink_duration_s=math.nan if slow else eyes.blink_duration_s,
            ongoing=tuple(each.kind for each in self._episodes if each.kind and each.kind is not Kind.BLINK),
            events=tuple(events),
        )

    def _level(self, fault: str) -> tuple[Level, tuple[str, ...]]:
        """Alert takes a clear view. Signs of drowsiness outlast a short fault, and shut eyes any."""
        signs = self._drowsiness.signs(self._time, self._eyes)
        level = max((level for level, _ in signs), default=Level.ALERT)
        degraded = self._fault.kind is not None
        doubt = fault or "sensing is recovering" * degraded
        doubt = doubt or "eyes not yet seen open" * (self._open_s < SEEN_OPEN_S - SLACK_S)
        if (doubt and level is Level.ALERT) or (degraded and level is not Level.ASLEEP):
            level = Level.UNKNOWN
        return level, tuple(filter(None, [doubt, *(reason for _, reason in signs)]))

    def _go_without_frames(self, seconds: float) -> list[Event]:
        return self._fault.hold(self._time, self._time + seconds, NO_FRAMES)

    def _too_slow(self, tick: Tick) -> bool:
        times = self._times
        times.append(tick.time)
        while len(times) > 2 and times[1] <= tick.time - RATE_WINDOW_S + SLACK_S:
            times.popleft()
        slow = len(times) - 1 < RATE_TOLERANCE * self._settings.min_fps * (tick.time - times[0])
        if tick.interval > RATE_WINDOW_S:  # a gap says nothing of the rate after it
            times.popleft()
        return slow

    def _gapes(self, face: Intensities | None) -> bool | None:
        """A laugh opens the mouth as long as a yawn does, but with a smile; speech never holds it open."""
        settings, least = self._settings.yawn, self._settings.min_confidence
        if face is None or math.isnan(opening := jaw_opening(face, least)):
            return None
        smiling = weight(face, SMILE) >= settings.max_smile
        return opening >= settings.jaw * (JAW_CLOSING if self._yawn.active else 1) and not smiling

    def _dated(self, events: Sequence[Event]) -> tuple[Event, ...]:
        driver = self._seat.driver_id
        return tuple(replace(event, start=self._origin + event.start, face_id=driver) for event in events)
