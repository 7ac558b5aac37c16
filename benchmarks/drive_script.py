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
    """Each channel is 0 between its moves. Angles are degrees: yaw to the driver's left, and pitch up."""

    def __init__(self, seconds, rng, *, infrared):
        self.seconds, self._rng = seconds, rng
        self.events = []  # (kind, start, duration)
        self._keys = defaultdict(list)
        self._road = rng.uniform(-15, 15), rng.uniform(-3, 12)  # the camera is on the dashboard, not on the road
        self._sway = rng.uniform(0.2, 1.5, 8), rng.uniform(0, 7, 8)
        distance = rng.uniform(0.6, 0.85)
        side = round(WINDOW_M * KINECT.fx / distance)
        self._scene = Scene(
            position_m=(0, 0, distance),
            camera=Camera(KINECT.fx, KINECT.fy, side / 2, 0.56 * side),
            size=(side, side),
            light=random_light(rng, infrared=infrared),
            props=("hair", "glasses")[: 1 + (rng.random() < 0.25)],
            setting=int(rng.integers(1 << 31)),
            noise=rng.uniform(1, 4),
        )

    def at(self, time):
        """The expression and the scene."""
        now = defaultdict(float, {name: self._value(name, time) for name in self._keys})
        rates, phases = self._sway
        sway = np.sin(rates * time + phases)
        weights = {name: value for name, value in now.items() if isinstance(name, int)}
        weights[EYES_CLOSED] = max(now["lids"], now["droop"])
        gaze = np.radians([now["eye_yaw"] + 4 * sway[6], now["eye_pitch"] + 2 * sway[7]])
        yaw, pitch = self._road[0] + now["yaw"] + 4 * sway[0], self._road[1] + now["pitch"] + 2.5 * sway[1]
        scene = replace(
            self._scene,
            angles=tuple(np.radians([-pitch, -yaw, 3 * sway[2]])),
            position_m=tuple(self._scene.position_m + sway[3:6] * (0.015, 0.008, 0.02)),
            exposure=1 if self._scene.light.infrared else 0.9 + 0.15 * sway[1] * sway[4],
        )
        return Expression(weights, jaw=now["jaw"], own_smile=now["smile"], gaze=tuple(gaze)), scene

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
        return self._move(start, seconds, 0.3, 0.5, {12: 0.8, 6: 0.8, 7: 0.4})

    def squint(self, start):
        return self._move(start, self._rng.uniform(3, 6), 0.3, 0.3, {7: self._rng.uniform(0.6, 0.9), 6: 0.4, 4: 0.4})

    def mirror(self, start):
        yaw, pitch = ((40, -3), (-25, 10), (-45, -3))[self._rng.integers(3)]
        levels = {"yaw": 0.7 * yaw, "eye_yaw": 0.3 * yaw, "pitch": 0.5 * pitch, "eye_pitch": 0.5 * pitch}
        return self._move(start, self._rng.uniform(0.9, 1.6), 0.25, 0.3, levels) + 1.5

    def dials(self, start):
        levels = {"pitch": -self._rng.uniform(2, 8), "eye_pitch": -self._rng.uniform(15, 23)}
        return self._move(start, self._rng.uniform(1.2, 2), 0.12, 0.15, levels) + 1.5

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
    drive, time = Drive(seconds, rng, infrared=infrared), 2.0
    acts = [drive.talk, drive.talk, drive.smile, drive.laugh, drive.squint, drive.mirror, drive.mirror, drive.dials]
    while time < seconds:
        for index in rng.permutation(len(acts)):
            time += acts[index](time)
            time += drive.rest(time)
    drive.add_blinks()
    return drive


def drowsy_drive(rng, *, infrared, asleep_at_first):
    drive = Drive(0, rng, infrared=infrared)
    time = drive.shut(-0.5, 3.9) + 3.5 if asleep_at_first else 4.0
    if asleep_at_first:
        kind, start, seconds = drive.events.pop()
        drive.events.append((kind, 0.0, start + seconds))
    closures = [1.0, rng.uniform(1.05, 1.5), rng.uniform(1.5, 2.7), rng.uniform(3.2, 4), rng.uniform(6.2, 6.6)]
    acts = [drive.talk, drive.droop, drive.yawn, drive.turn_away, drive.look_away, drive.dials]
    acts += [lambda start, seconds=seconds: drive.shut(start, seconds) for seconds in closures]
    for index in rng.permutation(len(acts)):
        time += acts[index](time)
        time += drive.rest(time)
    drive.seconds = max(time, 65)
    drive.add_blinks()
    return drive
