"""Whether the driver attends to the road, by the head and by the gaze, and comes back to it when warned."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from facs_au.consumers.episodes import BRIDGE_S, SLACK_S, Episode, Event, Kind, Recent, Tick
from facs_au.consumers.occupant import Occupant
from facs_au.consumers.road import ROAD, Direction, Road, in_degrees, zone_of
from facs_au.consumers.signals import bearing, head_angles
from facs_au.settings import AttentionSettings

HEAD, GAZE, LAP = "head", "gaze", "lap"
NOT_BACK = "not back on the road after the warning"
WINDSCREEN = 0.8  # its height over its width, as the gaze's limits have it
RELEASE_S = 0.25
TURNED_FROM_VIEW_S = 10.0  # a head that is lost while turned aside is taken to stay so for this long
AWAKE_WITHIN_S = 10.0  # of a blink
SUNK_DEGREES, TILTED_DEGREES, SUNK_M = 15.0, 30.0, 0.1  # from the usual posture
POSTURE_S = 20.0


@dataclass(frozen=True, kw_only=True)
class Attention:
    """Where the driver looks. What is not known is NaN, or empty."""

    zone: str = ""  # `road`, one of the settings' zones, or `other`
    measured_by: str = ""  # `gaze`, or `head` where the eyes do not tell
    yaw_degrees: float = math.nan  # from the road, to the driver's left
    pitch_degrees: float = math.nan  # up
    off_road_s: float = math.nan  # how long this look away has lasted; 0 on the road
    off_road_share: float = math.nan  # of the time within `glances_within_s` in which the direction was known
    speed_mps: float = math.nan  # the vehicle's, as it was given


class AttentionMonitor:
    def __init__(self, settings: AttentionSettings) -> None:
        self._settings = settings
        self.glance = Episode({Kind.DISTRACTION: settings.glance_s}, RELEASE_S)
        self.unanswered = Episode({Kind.UNRESPONSIVE: settings.return_s}, RELEASE_S)
        self.records = {name: Recent(settings.glances_within_s) for name in ("known", "off_road", "glances")}
        self.state = Attention()
        self.slumped = False  # the head, as last seen, has sunk or tipped over
        self.head_away = False
        self._look = Episode({}, RELEASE_S)  # unlike a glance, it goes on in a vehicle that stands
        self._reasons_s: defaultdict[str, float] = defaultdict(float)
        self.new_driver()

    def new_driver(self) -> None:
        settings = self._settings
        self.roads = {
            HEAD: Road((settings.head_degrees, settings.head_degrees), settings.road_degrees),
            GAZE: Road((settings.gaze_degrees, WINDSCREEN * settings.gaze_degrees)),
        }
        self._posture: np.ndarray | None = None  # roll in degrees, and height in metres
        self._face_at = self._gaze_at = -math.inf

    def update(
        self, tick: Tick, driver: Occupant | None, speed_mps: float, *, sees_gaze: bool, asleep: bool
    ) -> list[Event]:
        """A sleeper's head that sinks is no distraction, and neither is a look away from a vehicle that stands."""
        settings, glance = self._settings, self.glance
        standing = abs(speed_mps) < settings.min_speed_mps
        away: bool | None
        if driver:
            away = self._judge(tick, driver, sees_gaze=sees_gaze, learning=not asleep, standing=standing)
        else:
            turned = self.head_away and tick.time - self._face_at <= TURNED_FROM_VIEW_S + SLACK_S
            away = True if self.slumped or turned else None
        self._report(tick, speed_mps, None if asleep else away, known=not asleep and bool(driver or away))

        distracted = False if asleep or standing else away
        warned = glance.kind is not None and glance.duration + tick.half >= settings.glance_s - SLACK_S
        if not glance.active:
            left_s = settings.glances_s - self.records["glances"].seconds(tick.time)
            glance.grades[Kind.DISTRACTION] = min(settings.glance_s, max(left_s, RELEASE_S))
            self._reasons_s.clear()
        if distracted:
            self._reasons_s[LAP if self.state.zone == LAP else HEAD if self.head_away else GAZE] += tick.interval
        events = glance.update(tick, distracted, max(self._reasons_s, key=self._reasons_s.__getitem__, default=""))
        if distracted and glance.start is not None:
            self.records["glances"].add(glance.start, tick.time + tick.half)

        # Eyes that are held away from the head's direction are awake, and a head that was lost aside may have left.
        far = self.head_away or math.hypot(self.state.yaw_degrees, self.state.pitch_degrees) > settings.head_degrees
        ignored = distracted and warned and (far or self.unanswered.active)
        ignored = None if ignored and driver is None and not self.slumped else ignored
        self.unanswered.grades[Kind.UNRESPONSIVE] = settings.return_s if self.head_away else settings.eyes_return_s
        return events + self.unanswered.update(tick, ignored, NOT_BACK)

    def _judge(self, tick: Tick, driver: Occupant, *, sees_gaze: bool, learning: bool, standing: bool) -> bool | None:
        """Whether the driver looks away. None during a blink."""
        track, seconds, self._face_at = driver.track, 2 * tick.half, tick.time

        def measure(name: str, look: Direction, guess: Direction) -> tuple[bool, Direction]:
            road = self.roads[name]
            away = road.is_left(look, guess, seconds, glancing=self._look.active)
            if learning and not (standing and road.direction) and not (name == GAZE and self.head_away):
                road.learn(look, guess, seconds, away=away, awake=driver.blinked_s_ago <= AWAKE_WITHIN_S)
            return away, road.offset(look, guess)

        angles, camera = head_angles(track), in_degrees(bearing(-track.position_m))
        before = self.roads[HEAD].direction
        turned, offset = measure(HEAD, in_degrees(angles), camera)
        if before and math.dist(before, self.roads[HEAD].direction or before) > self._settings.gaze_degrees:
            self.roads[GAZE].forget()  # it was learned from the same wrong looks
        posture = np.array([math.degrees(angles[2]), -track.position_m[1]])
        self._posture = posture if self._posture is None else self._posture
        tilt, rise_m = posture - self._posture
        tipped = abs((tilt + 180) % 360 - 180) > TILTED_DEGREES or rise_m < -SUNK_M
        self.slumped = bool(tipped or (turned and offset[1] < -SUNK_DEGREES))
        if sees_gaze or not self.slumped:
            self._posture += (posture - self._posture) * seconds / POSTURE_S

        self.head_away, by, away = turned, HEAD, turned
        if sees_gaze:
            self._gaze_at = tick.time
            gaze_away, gaze = measure(GAZE, in_degrees(bearing(track.gaze)), self.roads[HEAD].direction or camera)
            if gaze_away or not turned:
                by, away, offset = GAZE, gaze_away, gaze
        elif tick.time - self._gaze_at <= BRIDGE_S and not turned:
            return None
        else:
            self.head_away = away = turned or self.slumped
        zone = zone_of(offset, self._settings) if away else ROAD
        self.state = Attention(zone=zone, measured_by=by, yaw_degrees=offset[0], pitch_degrees=offset[1])
        return away

    def _report(self, tick: Tick, speed_mps: float, away: bool | None, *, known: bool) -> None:
        """During a blink the look before it goes on."""
        self._look.update(tick, away)
        known_s, off_road_s = self.records["known"], self.records["off_road"]
        state = self.state if known else Attention()
        if state.zone:
            for record in (known_s,) if state.zone == ROAD else (known_s, off_road_s):
                record.add(tick.time - 2 * tick.half, tick.time)
            state = replace(state, off_road_s=0.0 if state.zone == ROAD else self._look.duration)
        seconds = known_s.seconds(tick.time)
        share = min(off_road_s.seconds(tick.time) / seconds, 1.0) if seconds else math.nan
        self.state = replace(state, off_road_share=share, speed_mps=speed_mps)
