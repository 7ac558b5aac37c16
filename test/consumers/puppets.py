"""Faces as the stages would hand them over, made from a few numbers."""

from dataclasses import replace

import numpy as np

from facs_au.aus import AUS, MOVEMENTS, SIDED_AUS
from facs_au.common.rigid import angles_of, rotation
from facs_au.consumers.driver import DriverMonitor
from facs_au.results import CROP_SIZE, Calibration, Intensities, Landmarks
from facs_au.settings import load_settings


def puppet(
    id=0, *, shut=0.0, aus=None, left=None, yaw=0, pitch=0, roll=0, eyes=0, eyes_up=0, at=(0, 0, 0.7), hidden=()
):
    """aus: intensities; left: those that differ on that side. Degrees: to the person's left, up, to the left shoulder.

    eyes, eyes_up: their yaw and pitch within the head. hidden: the AUs that cannot be seen.
    """
    values = dict.fromkeys(AUS, 0.0) | {43: 5 * shut} | (aus or {}) | dict.fromkeys(hidden, np.nan)
    yaw, pitch, roll, eyes, eyes_up = np.radians([yaw, pitch, roll, eyes, eyes_up])
    turn = rotation([0, -yaw, 0]) @ rotation([-pitch, 0, roll])
    track = Landmarks(
        id=id,
        confidence=1.0,
        points_m=np.float32(np.tile(at, (68, 1))),
        pixels=np.float32(np.linspace((100, 80), (160, 150), 68)),
        position_m=np.float32(at),
        angles=np.float32(angles_of(turn)),
        gaze=np.float32(turn @ (np.sin(eyes) * np.cos(eyes_up), -np.sin(eyes_up), -np.cos(eyes) * np.cos(eyes_up))),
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


class Poster(tuple):
    """A puppet that keeps quite still."""


def altered(puppet, **fields):
    """With other fields in its track."""
    return replace(puppet[0], **fields), puppet[1]


def frames(*scenes, fps=30, start=0.0):
    """(stamp, tracks, intensities) for scenes of (seconds, puppet, ...). All but posters sway a little."""
    shots = [faces for seconds, *faces in scenes for _ in range(round(seconds * fps))]
    for index, faces in enumerate(shots):
        sway = np.float32(3 * np.sin(2 * index / fps))
        tracks = [
            each[0] if isinstance(each, Poster) else replace(each[0], pixels=each[0].pixels + sway) for each in faces
        ]
        yield start + index / fps, tracks, [face for _, face in faces]


def blinking(seconds, id=0, **others):
    """Scenes of one puppet that blinks every 4 s."""
    return [(3.8, puppet(id, **others)), (0.2, puppet(id, **others, shut=1))] * int(seconds // 4) + [
        (seconds % 4, puppet(id, **others))
    ]


def changed(**driver):
    return load_settings({"driver": driver}).driver


class Drive:
    """What a monitor makes of those scenes."""

    def __init__(self, *scenes, settings=None, fps=30, start=0.0, speed=None):
        monitor, self._fps = DriverMonitor(settings), fps
        self.states = [monitor.process(*frame, speed) for frame in frames(*scenes, fps=fps, start=start)]
        events = [event for state in self.states for event in state.events] + monitor.finish()
        self.rows = [event for event in events if not event.ongoing]
        self.kinds = [event.kind.value for event in self.rows]
        self.warnings = [kind for kind in self.kinds if kind != "blink"]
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
