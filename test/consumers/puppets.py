"""Faces as the stages would hand them over, made from a few numbers."""

from dataclasses import replace

import numpy as np

from facs_au.aus import AUS, MOVEMENTS, SIDED_AUS
from facs_au.common.rigid import angles_of, rotation
from facs_au.consumers.driver import DriverMonitor
from facs_au.results import CROP_SIZE, Calibration, Intensities, Landmarks


def puppet(id=0, *, shut=0.0, aus=None, left=None, yaw=0, pitch=0, roll=0, eyes=0, at=(0, 0, 0.7), hidden=()):
    """aus: intensities; left: those that differ on that side. Degrees: to the person's left, up, to the left shoulder.

    eyes: their yaw within the head. hidden: the AUs that cannot be seen.
    """
    values = dict.fromkeys(AUS, 0.0) | {43: 5 * shut} | (aus or {}) | dict.fromkeys(hidden, np.nan)
    yaw, pitch, roll, eyes = np.radians([yaw, pitch, roll, eyes])
    turn = rotation([0, -yaw, 0]) @ rotation([-pitch, 0, roll])
    track = Landmarks(
        id=id,
        confidence=1.0,
        points_m=np.float32(np.tile(at, (68, 1))),
        pixels=np.float32(np.linspace((100, 80), (160, 150), 68)),
        position_m=np.float32(at),
        angles=np.float32(angles_of(turn)),
        gaze=np.float32(turn @ (np.sin(eyes), 0, -np.cos(eyes))),
        depth_used=True,
        crop=np.zeros((CROP_SIZE, CROP_SIZE), np.uint8),
        crop_from_image=np.eye(2, 3, dtype=np.float32),
        descriptor=np.zeros(1, np.float32),
    )
    face = Intensities(
        id=id,
        aus=AUS,
        intensity=np.float32([values[au] for au in AUS]),
        confidence=np.float32([au not in hidden for au in AUS]),
        sided_aus=SIDED_AUS,
        left=np.float32([(left or {}).get(au, values[au]) for au in SIDED_AUS]),
        right=np.float32([values[au] for au in SIDED_AUS]),
        calibration=Calibration.LEARNED,
    )
    return track, face


def fully_sided(aus=None, left=None, movements=None, **others):
    """A puppet as a model would give it that measures both sides of every AU, and the lower face's movements."""
    track, face = puppet(aus=aus, **others)
    right = face.intensity
    left = np.float32([(left or {}).get(au, value) for au, value in zip(AUS, right, strict=True)])
    movements = dict.fromkeys(MOVEMENTS, 0.0) | (movements or {})
    whole = np.maximum(left, right)
    return track, replace(face, intensity=whole, sided_aus=AUS, left=left, right=right, movements=movements)


def frames(*scenes, fps=30, start=0.0):
    """(stamp, tracks, intensities) for scenes of (seconds, puppet, ...)."""
    shots = [faces for seconds, *faces in scenes for _ in range(round(seconds * fps))]
    for index, faces in enumerate(shots):
        yield start + index / fps, [track for track, _ in faces], [face for _, face in faces]


class Drive:
    """What a monitor makes of those scenes."""

    def __init__(self, *scenes, settings=None, fps=30, start=0.0):
        monitor, self._fps = DriverMonitor(settings), fps
        self.states = [monitor.process(*frame) for frame in frames(*scenes, fps=fps, start=start)]
        events = [event for state in self.states for event in state.events] + monitor.finish()
        self.rows = [event for event in events if not event.ongoing]
        self.kinds = [event.kind.value for event in self.rows]
        self.alarms = [
            (event.kind.value, index / fps)
            for index, state in enumerate(self.states)
            for event in state.events
            if event.ongoing
        ]

    def at(self, seconds):
        return self.states[round(seconds * self._fps)]

    def levels(self, start=0, end=None):
        states = self.states[round(start * self._fps) : end and round(end * self._fps)]
        return {state.level.name.lower() for state in states}
