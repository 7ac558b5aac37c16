"""Whether the driver attends to the road, by the head and by the gaze."""

import math

import numpy as np

from facs_au.consumers.episodes import SLACK_S, Episode, Event, Kind, Recent, Tick
from facs_au.consumers.signals import bearing, head_angles
from facs_au.results import Landmarks
from facs_au.settings import AttentionSettings

Direction = tuple[float, float]  # yaw and pitch, degrees

GUESS_WITHIN = 45.0  # degrees from the road; a camera further round could not measure the face
GRID = np.arange(-80.0, 81.0, 2.0)
SPREAD = 12.0  # degrees over which a look counts; with less, one end of a scan of the road passes for its middle
LEARNED_AFTER_S = 1.5
MEMORY_S = 300.0
AWAY_WORTH = 0.2  # of a look at the road, so that a long look at a phone does not become the road
BACK_WITHIN = 0.8  # of the angle at which a glance begins
JITTER_S, MAX_JITTER, JITTER_WORTH = 3.0, 10.0, 1.5  # a limit widens with the mean jump from frame to frame
RELEASE_S = 0.25
TURNED_FROM_VIEW_S = 10.0  # a head that is lost while turned away is taken to stay so for this long


class Road:
    """The direction in which a driver mostly looks. It is learned, since a camera is never mounted on it."""

    def __init__(self, limit: float, known: Direction | None = None) -> None:
        self._limit, self._fixed, self.direction = limit, known is not None, known
        self._seconds = np.zeros((len(GRID), len(GRID)))
        self._last: Direction | None = None
        self._jitter = 0.0

    def is_left(self, look: Direction, guess: Direction, seconds: float, *, glancing: bool) -> bool:
        """Whether this look is off the road. It also counts towards where that is. guess: roughly where."""
        from_guess = math.dist(look, guess)
        off = from_guess if self.direction is None else math.dist(look, self.direction)
        jump, self._last = min(math.dist(look, self._last or look), MAX_JITTER), look
        self._jitter += (jump - self._jitter) * min(seconds / JITTER_S, 1)
        beyond = off > (self._limit + JITTER_WORTH * self._jitter) * (BACK_WITHIN if glancing else 1)
        away = from_guess > GUESS_WITHIN if self.direction is None else beyond
        if not self._fixed and from_guess <= GUESS_WITHIN:
            self._learn(look, seconds, AWAY_WORTH if beyond else 1.0)
        return away

    def _learn(self, look: Direction, seconds: float, worth: float) -> None:
        yaws, pitches = (np.exp(-0.5 * np.square((GRID - angle) / SPREAD)) for angle in look)
        self._seconds *= math.exp(-seconds / MEMORY_S)
        self._seconds += np.outer(seconds * worth * yaws, pitches)
        row, column = divmod(int(self._seconds.argmax()), len(GRID))
        if self._seconds[row, column] >= LEARNED_AFTER_S:
            self.direction = GRID[row], GRID[column]


class Attention:
    def __init__(self, settings: AttentionSettings) -> None:
        self._settings = settings
        self._head, self._gaze = Road(settings.head_degrees, settings.road_degrees), Road(settings.gaze_degrees)
        self.glance = Episode({Kind.DISTRACTION: settings.glance_s}, RELEASE_S)
        self._glances = Recent(settings.glances_within_s)
        self._turned_at = -math.inf

    def update(self, tick: Tick, face: Landmarks | None, *, eyes_open: bool, asleep: bool) -> list[Event]:
        """A sleeper's head that sinks is no distraction."""
        away, reason = (False, "") if asleep else self._judge(tick, face, eyes_open)
        settings, glance = self._settings, self.glance
        if not glance.active:
            left_s = settings.glances_s - self._glances.seconds(tick.time)
            glance.grades[Kind.DISTRACTION] = min(settings.glance_s, max(left_s, RELEASE_S))
        events = glance.update(tick, away, reason)
        if away and glance.start is not None:
            self._glances.add(glance.start, tick.time + tick.half)
        return events

    def _judge(self, tick: Tick, face: Landmarks | None, eyes_open: bool) -> tuple[bool | None, str]:
        if face is None:
            return (True if tick.time - self._turned_at <= TURNED_FROM_VIEW_S + SLACK_S else None), "head"
        head, camera, glancing = _degrees(head_angles(face)), _degrees(bearing(-face.position_m)), self.glance.active
        turned = self._head.is_left(head, camera, 2 * tick.half, glancing=glancing)
        self._turned_at = tick.time if turned else -math.inf
        if turned:
            return True, "head"
        if not eyes_open:
            return None, ""
        gaze, guess = _degrees(bearing(face.gaze)), self._head.direction or camera
        return self._gaze.is_left(gaze, guess, 2 * tick.half, glancing=glancing), "gaze"


def _degrees(angles: tuple[float, ...]) -> Direction:
    return math.degrees(angles[0]), math.degrees(angles[1])
