"""Films the scripted drives and keeps what the tracker finds in them, which is the slow part and needs no model."""

from dataclasses import fields
from functools import cache
from typing import NamedTuple

import numpy as np
from drive_script import alert_drive, drowsy_drive

from facs_au.aus import EYES_CLOSED
from facs_au.common.files import read_archive, write_archive
from facs_au.datasets.render.scene import render
from facs_au.datasets.render.studio import Studio
from facs_au.landmarks.tracker import Tracker
from facs_au.results import Landmarks
from facs_au.settings import load_settings

KIND, VERSION = "tracked drive", 1
ALERT_S = 150
TRACKING = load_settings().landmarks
FIELDS = [field.name for field in fields(Landmarks)]


class Take(NamedTuple):
    person: int  # among the test portraits
    drowsy: bool

    @property
    def infrared(self):
        return self.person % 2 == 1

    @property
    def rates(self):
        return (30, 15) if self.drowsy else (15,)

    def path(self, folder, fps):
        return folder / f"{'drowsy' if self.drowsy else 'alert'}_{self.person:02}_{fps}.npz"


TAKES = [Take(person, person < 6) for person in range(18)]


@cache
def _studio(data):
    return Studio(data / "rigs", data / "real" / "portraits" / "test")


def film(take, data, folder):
    """Render once at the highest rate. Each rate has a tracker of its own, which sees only its frames."""
    rng, studio = np.random.default_rng([5, take.person]), _studio(data)
    avatar = studio.likeness([studio.portraits[take.person]], rng)
    if take.drowsy:
        drive = drowsy_drive(rng, infrared=take.infrared, asleep_at_first=take.person in (2, 3))
    else:
        drive = alert_drive(ALERT_S, rng, infrared=take.infrared)
    trackers = {fps: (Tracker(TRACKING), []) for fps in take.rates}
    for index in range(round(drive.seconds * take.rates[0])):
        stamp = index / take.rates[0]
        frame = render(avatar, *drive.at(stamp), rng, stamp).frame
        for fps, (tracker, frames) in trackers.items():
            if index % (take.rates[0] // fps) == 0:
                frames.append(tracker.process(frame))
    lids = np.array([drive.at(time)[0].weights[EYES_CLOSED] for time in np.arange(0, drive.seconds, 0.01)])
    for fps, (_, frames) in trackers.items():
        arrays = {name: np.array([getattr(face, name) for faces in frames for face in faces]) for name in FIELDS}
        arrays |= {"faces": np.array([len(faces) for faces in frames]), "lids_at_100_hz": lids}
        write_archive(take.path(folder, fps), KIND, VERSION, {"events": drive.events}, arrays, compress=False)


def load(path):
    """Each frame's faces, the true events, and the true closure every 10 ms."""
    header, arrays = read_archive(path, KIND, VERSION)
    faces = (Landmarks(int(id), *rest) for id, *rest in zip(*(arrays[name] for name in FIELDS), strict=True))
    return (
        [[next(faces) for _ in range(count)] for count in arrays["faces"]],
        header["events"],
        arrays["lids_at_100_hz"],
    )
