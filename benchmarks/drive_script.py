"""Scripted drives to render: what a driver does at each moment, and the events that this amounts to."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from facs_au.aus import EYES_CLOSED
from facs_au.datasets.render.acting import random_light
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import KINECT, Scene
from facs_au.frame import Camera

SHUT = 0.8  # PERCLOS's "at least 80% closed", which also times a closure
WINDOW_M = 0.29  # the side of the part of a Kinect's picture that is filmed


class Drive:
    """One person's script. Each channel is 0 between its moves. Angles are degrees: to the left, and up.

    events: (kind, start, duration). A `glance` may add up to a distraction, and `heavy lids` may pass for shut eyes.
    """

    def __init__(self, seconds, rng, *, infrared, distance_m=None, still=False):
        self.seconds, self._rng, self.still = seconds, rng, still
        self.events = []
        self.arrives = 0.0
        self._keys = defaultdict(list)
        self._road = rng.uniform(-15, 15), rng.uniform(-3, 12)  # the camera is on the dashboard, not on the road
        self._sway = rng.uniform(0.3, 1.5, 4), rng.uniform(0, 7, 4)
        # The eyes go from one to another of a few points on the road, and the head goes some of the way.
        self._fixations = rng.uniform((-7, -3), (7, 3), (3, 2))[rng.integers(3, size=1000)]
        self.distance_m = distance_m or rng.uniform(0.6, 0.85)
        side = round(WINDOW_M * KINECT.fx / self.distance_m)
        self.scene = Scene(
            position_m=(0, 0, self.distance_m),
            camera=Camera(KINECT.fx, KINECT.fy, side / 2, 0.56 * side),
            size=(side, side),
            light=random_light(rng, infrared=infrared),
            props=("hair", "glasses")[: 1 + (rng.random() < 0.25)],
            setting=int(rng.integers(1 << 31)),
            noise=0,
        )

    def pose(self, time):
        """What has to be rendered. It is rounded, so that poses come again and are rendered once."""
        now = defaultdict(float, {name: self._value(name, time) for name in self._keys if name != "drop"})
        now[EYES_CLOSED] = max(now.pop("lids", 0), now.pop("droop", 0))
        for name, degrees in zip(("yaw", "pitch"), self._fixations[0 if self.still else int(time / 2)], strict=True):
            now[name] += 0.4 * degrees
            now[f"eye_{name}"] += 0.6 * degrees
        steps = {
            name: 2 if str(name).endswith(("yaw", "pitch")) else 0.05 if name == EYES_CLOSED else 0.1 for name in now
        }
        return frozenset((name, step * count) for name, step in steps.items() if (count := round(now[name] / step)))

    def staged(self, pose):
        """The expression and the scene."""
        now = defaultdict(float, pose)
        weights = {name: value for name, value in now.items() if isinstance(name, int)}
        gaze = tuple(np.radians([now["eye_yaw"], now["eye_pitch"]]))
        angles = tuple(np.radians([-self._road[1] - now["pitch"], -self._road[0] - now["yaw"], 0]))
        return Expression(weights, jaw=now["jaw"], own_smile=now["smile"], gaze=gaze), replace(
            self.scene, angles=angles
        )

    def placing(self, time):
        """What is done to the rendered picture: metres to the right and down, degrees of roll, and the exposure."""
        rates, phases = self._sway
        right, down, roll, light = np.sin(rates * time + phases) * (not self.still)
        drop = WINDOW_M * (1 if time < self.arrives else self._value("drop", time) if "drop" in self._keys else 0)
        return 0.015 * right, 0.008 * down + drop, 3 * roll, 1 if self.scene.light.infrared else 0.9 + 0.15 * light

    def lids(self, time):
        return max((self._value(name, time) for name in ("lids", "droop") if self._keys.get(name)), default=0)

    def _value(self, name, time):
        return float(np.interp(time, *np.array(self._keys[name]).T))

    def _move(self, start, seconds, rise, fall, levels):
        for name, level in levels.items():
            end = start + seconds
            self._keys[name] += [(start, 0), (start + rise, level), (end - fall, level), (end, 0)]
        return seconds

    # Each act takes its start, and returns its length.

    def rest(self, start):
        return self._rng.uniform(1, 4)

    def talk(self, start):
        time, end = start, start + self._rng.uniform(3, 8)
        while time < end:
            syllable = self._rng.uniform(0.16, 0.45)
            lips = (18, 20, 22, 16)[self._rng.integers(4)]
            levels = {"jaw": self._rng.uniform(0.08, 0.5), lips: self._rng.uniform(0, 0.4)}
            time += self._move(time, syllable, 0.07, 0.07, levels)
        self._move(start, 1, 0.2, 0.3, {1: 0.4, 2: 0.4})
        return time - start

    def smile(self, start):
        return self._move(start, self._rng.uniform(2, 6), 0.4, 0.6, {"smile": self._rng.uniform(0.5, 1.1)})

    def laugh(self, start):
        seconds = self._rng.uniform(3, 5)
        bursts = [(time, self._rng.uniform(0.35, 0.6)) for time in np.arange(start + 0.3, start + seconds - 0.3, 0.12)]
        self._keys["jaw"] += [(start, 0), *bursts, (start + seconds, 0)]
        return self._move(start, seconds, 0.3, 0.5, {12: 0.8, 6: 0.8, 7: 0.4, "droop": self._rng.uniform(0, 0.7)})

    def weep(self, start):
        levels = {1: 0.5, 4: 0.7, 6: 0.5, 7: 0.6, 15: 0.6, 17: 0.5, "droop": self._rng.uniform(0.2, 0.7)}
        return self._move(start, self._rng.uniform(3, 5), 0.4, 0.5, levels)

    def roll_eyes(self, start):
        around = np.linspace(0, 2 * np.pi, 9)
        for name, path in (("eye_yaw", 25 * np.sin(around)), ("eye_pitch", 22 * np.cos(around))):
            self._keys[name] += zip(np.linspace(start, start + 1.5, 11), [0, *path, 0], strict=True)
        return self._glance(start, 1.5)

    def squint(self, start):
        return self._move(start, self._rng.uniform(3, 6), 0.3, 0.3, {7: self._rng.uniform(0.6, 0.9), 6: 0.4, 4: 0.4})

    def mirror(self, start):
        yaw, pitch = ((40, -3), (-25, 10), (-45, -3))[self._rng.integers(3)]
        levels = {"yaw": 0.7 * yaw, "eye_yaw": 0.3 * yaw, "pitch": 0.5 * pitch, "eye_pitch": 0.5 * pitch}
        return self._glance(start, self._move(start, self._rng.uniform(0.9, 1.6), 0.25, 0.3, levels))

    def dials(self, start):
        levels = {"pitch": -self._rng.uniform(2, 8), "eye_pitch": -self._rng.uniform(15, 23)}
        return self._glance(start, self._move(start, self._rng.uniform(1.2, 2), 0.12, 0.15, levels))

    def lap(self, start):
        self.events.append(("lap", start, seconds := self._rng.uniform(4, 5)))
        levels = {"pitch": -self._rng.uniform(12, 25), "eye_pitch": -self._rng.uniform(22, 30)}
        return self._move(start, seconds, 0.25, 0.3, levels) + 1.5

    def _glance(self, start, seconds):
        self.events.append(("glance", start, seconds))
        return seconds + 1.5

    def heavy_lids(self, start):
        self.events.append(("heavy lids", start, 4))
        return self._move(start, 4, 0.6, 0.6, {"droop": 0.65})

    def slump(self, start, *, eyes_shut):
        """To the drive's end: out of view with the eyes shut, or with the head 40° down and the eyes open."""
        self.events.append(("slump", start, 9))
        if eyes_shut:
            self._move(start, 20, 0.2, 1, {"lids": 1})
            self._move(start + 0.7, 20, 1.5, 1, {"pitch": -40, "drop": 1})
        else:
            self._move(start, 20, 1, 1, {"pitch": -40})
        return 9

    def droop(self, start):
        return self._move(start, 4, 0.6, 0.6, {"droop": self._rng.uniform(0.3, 0.5)})

    def yawn(self, start):
        self.events.append(("yawn", start, seconds := self._rng.uniform(5, 6.5)))
        return self._move(start, seconds, 1.3, 1.2, {"jaw": self._rng.uniform(0.8, 1), 4: 0.3, 7: 0.4})

    def turn_away(self, start):
        self.events.append(("distraction", start, 4.5))
        side = self._rng.choice([-1, 1])
        return self._move(start, 4.5, 0.3, 0.3, {"yaw": 38 * side, "eye_yaw": 15 * side})

    def look_away(self, start):
        """With the eyes, and hardly the head."""
        self.events.append(("distraction", start, 4.5))
        side = self._rng.choice([-1, 1])
        return self._move(start, 4.5, 0.15, 0.15, {"yaw": 8 * side, "eye_yaw": 30 * side})

    def shut(self, start, seconds):
        """The lids are at least `SHUT` for so long."""
        rise, fall = self._rng.uniform(0.1, 0.3), self._rng.uniform(0.15, 0.35)
        kind = "unresponsive" if seconds >= 6 else "sleep" if seconds >= 3 else "microsleep"
        self.events.append((kind, start + SHUT * rise, seconds))
        whole = seconds + SHUT * (rise + fall)
        return self._move(start, whole, rise, fall, {"lids": 1, "pitch": -min(2.5 * seconds, 12)})

    def add_blinks(self):
        """Of 0.15 to 0.4 s from open to open, wherever the eyes are not shut already."""
        busy = np.array(self._keys["lids"]).reshape(-1, 4, 2)[:, [0, 3], 0]
        time = self._rng.uniform(0.5, 2)
        while time < self.seconds - 1:
            seconds = self._rng.uniform(0.15, 0.4)
            if not ((time + seconds + 0.3 > busy[:, 0]) & (time - 0.3 < busy[:, 1])).any():
                self.events.append(("blink", time, seconds))
                self._move(time, seconds, 0.3 * seconds, 0.5 * seconds, {"lids": 1})
            time += seconds + 0.4 + self._rng.exponential(2.2)
        self._keys["lids"].sort()


def alert_drive(seconds, rng, *, infrared):
    drive, time = Drive(seconds, rng, infrared=infrared), 4.0
    acts = [drive.talk, drive.talk, drive.smile, drive.laugh, drive.weep, drive.squint, drive.roll_eyes]
    acts += [drive.mirror, drive.mirror, drive.dials, drive.lap]
    while time < seconds:
        for index in rng.permutation(len(acts)):
            time += acts[index](time)
            time += drive.rest(time)
    drive.add_blinks()
    return drive


def drowsy_drive(rng, *, infrared, asleep_at_first, eyes_shut_at_last):
    drive = Drive(0, rng, infrared=infrared)
    time = drive.shut(-0.5, 3.9) + 3.5 if asleep_at_first else 6.0
    if asleep_at_first:
        kind, start, seconds = drive.events.pop()
        drive.events.append((kind, 0.0, start + seconds))
    closures = [1.0, rng.uniform(1.05, 1.5), rng.uniform(1.5, 2.7), rng.uniform(3.2, 4), rng.uniform(6.2, 6.6)]
    acts = [drive.laugh, drive.droop, drive.heavy_lids, drive.yawn, drive.turn_away, drive.look_away, drive.lap]
    acts += [lambda start, seconds=seconds: drive.shut(start, seconds) for seconds in closures]
    for index in rng.permutation(len(acts)):
        time += acts[index](time)
        time += drive.rest(time)
    drive.seconds = time = max(time, 65)
    drive.add_blinks()
    drive.seconds += drive.slump(time, eyes_shut=eyes_shut_at_last)
    return drive


def neighbour(kind, driver, rng):
    """A poster that is larger than the driver, or a passenger who sits further back and falls asleep twice."""
    infrared, poster = driver.scene.light.infrared, kind == "poster"
    other = Drive(
        driver.seconds, rng, infrared=infrared, distance_m=driver.distance_m * (0.8 if poster else 1.3), still=poster
    )
    if not poster:
        for share in (0.2, 0.7):
            other.shut(share * driver.seconds, 15)
        other.add_blinks()
    return other
