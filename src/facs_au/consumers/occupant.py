"""One face in the cabin: whether its eyes are shut, and whether it is a live person's."""

import math
from enum import IntEnum

import numpy as np

from facs_au.aus import EYES_CLOSED
from facs_au.consumers.episodes import BRIDGE_S, SLACK_S, Tick
from facs_au.consumers.signals import SIDES, shows_lids, weight
from facs_au.results import Intensities, Landmarks
from facs_au.settings import DriverSettings, EyeSettings

UNEVEN = 0.15  # how much more than the opener eye both can count as shut, so that a wink closes nothing

# Laughing and weeping narrow the eyes, and they show on the mouth. A sleeper's face is slack.
SMILE, MOUTH_AUS, EYE_AUS, JAW_AUS = 12, (10, 12, 15, 17, 20), (1, 4, 6, 7, 9), (16, 25, 26, 27)
PLAIN, BROAD = 0.3, 0.5  # of an AU's scale: two AUs of the first, or a smile of the second
CONTORTED = 1.5  # all those AUs together, in a face that was under half of that a moment ago
LINGERING = 0.15  # of one AU, once an expression has narrowed the eyes
ANIMATED, ANIMATION_S = 0.15, 0.5  # a face is animated when its mouth is this far from its mean over this time

MOVED_PIXELS, MOVED_SHARE = 0.7, 0.003  # or of the face's width. Sensor noise alone moves its centre by less
STEADYING_S, SETTLING_S = 0.15, 0.3
BLINK_DEPTH, LID_DRIFT_PER_S = 0.25, 0.3  # lids that move this far, faster than this, are a live person's
FIRST_BLINK_SHARE = 1 / 3  # of the time within which later ones are due
FROZEN_AFTER_S, THAWED_AFTER_FRAMES = 0.3, 3


def least_shut(eyes: EyeSettings, deepest: float, seconds: float) -> float:
    """The closure under which eyes that have been shut for so long are open again. Low lids that rise again after a
    blink get none of the slack that a longer closure has."""
    return eyes.shut if seconds <= eyes.max_blink_s and deepest >= eyes.perclos_from else eyes.reopened


class Evidence(IntEnum):
    """That a face is a live person's. A picture can be shaken, but cannot blink."""

    FLAT = 0
    NONE = 1
    MOVED = 2
    BLINKED = 3


class Movement:
    """When the face last moved in the image."""

    def __init__(self) -> None:
        self.last = -math.inf
        self._centre = self._low = self._high = np.zeros(2)

    def update(self, tick: Tick, pixels: np.ndarray, watched_s: float) -> None:
        centre, settling = pixels.mean(0, dtype=float), watched_s < SETTLING_S
        share = 2 * tick.half / watched_s if settling and watched_s else 1 - math.exp(-2 * tick.half / STEADYING_S)
        self._centre = self._centre + share * (centre - self._centre) if watched_s > 2 * tick.half else centre
        self._low, self._high = np.minimum(self._low, self._centre), np.maximum(self._high, self._centre)
        least = max(MOVED_PIXELS, MOVED_SHARE * math.dist(pixels[0], pixels[16]))
        moved = not settling and math.dist(self._low, self._high) > least
        if moved or settling:
            self._low = self._high = self._centre
            self.last = tick.time if moved else self.last


class Occupant:
    """Follows one face id. Closures are from 0 to 1, and NaN where the eyes cannot be seen."""

    def __init__(self, settings: DriverSettings, tick: Tick, track: Landmarks, face: Intensities) -> None:
        self._settings = settings
        self.watched_s = 0.0
        self.shut_since: float | None = None  # None while the eyes are open, or narrowed by an expression
        self._lids_down_since: float | None = None
        self._eyes_seen_at = self._expressive_at = self._slack_at = self._blinked_at = -math.inf
        self._usual_aus = np.zeros(len(MOUTH_AUS + JAW_AUS))
        self._lid_range = math.inf, -math.inf
        self._staring_s = self._repeated_s = self._deepest = 0.0
        self._fresh_frames = 0
        self._movement = Movement()
        self.update(tick, track, face)

    def update(self, tick: Tick, track: Landmarks, face: Intensities) -> None:
        self.track, self.face, self.seen_at = track, face, tick.time
        self.watched_s += 2 * tick.half
        least = self._settings.min_confidence
        self.left, self.right = (
            weight(face, EYES_CLOSED, side, least) if shows_lids(track) else math.nan for side in SIDES
        )
        mean = (self.left + self.right) / 2
        self.closure = mean if math.isnan(mean) else min(mean, min(self.left, self.right) + UNEVEN)
        self._movement.update(tick, track.pixels, self.watched_s)
        self._fresh_frames = 0 if track.repeated else self._fresh_frames + 1
        thawed = self._fresh_frames >= (THAWED_AFTER_FRAMES if self.frozen else 1)
        self._repeated_s = 0.0 if thawed else self._repeated_s + 2 * tick.half
        self.narrowed = False  # by laughing or weeping
        if not math.isnan(self.closure):
            if tick.time - self._eyes_seen_at > BRIDGE_S + SLACK_S:  # they may have been open in between
                self._lids_down_since = self.shut_since = None
            self._eyes_seen_at = tick.time
            self._look_for_a_blink(tick)
            self._follow_lids(tick)

    @property
    def shut_s(self) -> float:
        return 0.0 if self.shut_since is None or math.isnan(self.closure) else self.seen_at - self.shut_since

    @property
    def frozen(self) -> bool:
        return self._repeated_s >= FROZEN_AFTER_S - SLACK_S

    @property
    def evidence(self) -> Evidence:
        if self.track.flat:
            return Evidence.FLAT
        if self._blinked_at > -math.inf:
            return Evidence.BLINKED
        return Evidence.MOVED if self._movement.last > -math.inf else Evidence.NONE

    @property
    def blinked_s_ago(self) -> float:
        return self.seen_at - self._blinked_at

    @property
    def blink_overdue(self) -> bool:
        share = 1.0 if self.evidence is Evidence.BLINKED else FIRST_BLINK_SHARE
        return self._staring_s >= share * self._settings.life.blink_within_s

    @property
    def lifeless(self) -> str:
        """Why this is taken for a picture, if it is."""
        life = self._settings.life
        if self.frozen:
            return "the picture is frozen"
        if self.track.flat:
            return "the face is flat"
        still_s = min(self.seen_at - self._movement.last, self.blinked_s_ago, self.watched_s)
        never_blinks = self.evidence < Evidence.BLINKED and self._staring_s >= life.blink_within_s
        return "no sign of life" * (still_s >= life.move_within_s or never_blinks)

    def _look_for_a_blink(self, tick: Tick) -> None:
        drift = 2 * tick.half * LID_DRIFT_PER_S
        low, high = min(self._lid_range[0] + drift, self.closure), max(self._lid_range[1] - drift, self.closure)
        self._staring_s += 2 * tick.half * (self.closure < self._settings.eyes.reopened)
        if high - low >= BLINK_DEPTH and self.watched_s >= SETTLING_S:
            self._blinked_at, self._staring_s = tick.time, 0.0
        self._lid_range = (low, high) if self._blinked_at < tick.time else (self.closure, self.closure)

    def _follow_lids(self, tick: Tick) -> None:
        """An expression excuses lowered lids for a while. Lids that meet are excused only while the face is animated
        or newly contorted, so that neither a fixed smile nor a misread mouth hides a sleep."""
        eyes, expressive, animated = self._settings.eyes, self._is_expressive(), self._is_animated(tick)
        contorted = self._is_contorted(tick)
        down = self._lids_down_since
        self._deepest = max(self.closure, 0.0 if down is None else self._deepest)
        if self.closure < (eyes.shut if down is None else least_shut(eyes, self._deepest, tick.time - down)):
            self._lids_down_since = self.shut_since = None
            self.narrowed = expressive
            return
        since = self._lids_down_since = tick.time - tick.half if down is None else down
        if self.shut_since is not None and tick.time - self.shut_since >= eyes.microsleep_s:
            return  # only open eyes end an alarm
        goes_on = tick.time - self._expressive_at < eyes.microsleep_s and self._goes_on(animated=animated)
        if goes_on or (expressive and (animated or contorted or self.closure < eyes.perclos_from)):
            self._expressive_at = tick.time
        if tick.time - since >= eyes.max_laugh_s or self._expressive_at < since:
            self.shut_since = since
        else:
            self.narrowed = tick.time - self._expressive_at < eyes.microsleep_s
            self.shut_since = None if self.narrowed else self._expressive_at

    def _is_expressive(self) -> bool:
        mouth, eyes = (sum(weight(self.face, au) >= PLAIN for au in aus) for aus in (MOUTH_AUS, EYE_AUS))
        return (mouth > 0 and mouth + eyes > 1) or weight(self.face, SMILE) >= BROAD

    def _is_contorted(self, tick: Tick) -> bool:
        strain = sum(weight(self.face, au) for au in MOUTH_AUS + EYE_AUS)
        self._slack_at = tick.time if strain < CONTORTED / 2 else self._slack_at
        return strain >= CONTORTED and tick.time - self._slack_at < self._settings.eyes.max_laugh_s

    def _goes_on(self, *, animated: bool) -> bool:
        """An expression that has begun needs less to last: a face that is not slack, or a hand that comes to it."""
        mouth_hidden = math.isnan(weight(self.face, SMILE, "", self._settings.min_confidence))
        return mouth_hidden or (animated and any(weight(self.face, au) >= LINGERING for au in MOUTH_AUS + EYE_AUS))

    def _is_animated(self, tick: Tick) -> bool:
        change = np.nan_to_num(np.array([weight(self.face, au) for au in MOUTH_AUS + JAW_AUS]) - self._usual_aus)
        first = self.watched_s <= 2 * tick.half
        self._usual_aus += change * (1 if first else min(2 * tick.half / ANIMATION_S, 1))
        return not first and math.hypot(*change.tolist()) >= ANIMATED
