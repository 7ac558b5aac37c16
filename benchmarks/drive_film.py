"""Films the scripted drives with a simulated Kinect.

Rendering costs several times what the pipeline does, so each distinct pose is rendered once and kept. A frame is that
picture, moved, rolled and exposed as the script says, with sensor noise of its own.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from drive_script import alert_drive, drowsy_drive, neighbour

from facs_au import Frame
from facs_au.common.files import read_archive, write_archive
from facs_au.datasets.render.scene import render
from facs_au.datasets.render.studio import Studio

KIND, VERSION = "rendered poses", 1
INFRARED_WHITE, INFRARED_GAMMA = 9000, 1.7  # as the renderer has them


class Take(NamedTuple):
    portraits: str  # the folder: test, or train for tuning
    person: int
    drowsy: bool

    @property
    def name(self):
        return f"{self.portraits}_{'drowsy' if self.drowsy else 'alert'}_{self.person:02}"

    @property
    def fps(self):
        return 15 if self.drowsy else 10

    @property
    def infrared(self):
        return self.person % 2 == 1

    @property
    def with_depth(self):
        return self.person % 4 != 2

    @property
    def company(self):
        return ("poster", "passenger", "poster", "passenger", "", "", "", "", "", "")[self.person % 10]

    def rng(self, purpose):
        return np.random.default_rng([8, self.portraits == "test", self.drowsy, self.person, purpose])

    def scripts(self):
        """The driver's, and that of the company, which is there 2 s earlier."""
        rng = self.rng(0)
        if self.drowsy:
            first, last = self.person in (4, 5), self.person % 3 != 2
            driver = drowsy_drive(rng, infrared=self.infrared, asleep_at_first=first, eyes_shut_at_last=last)
        else:
            driver = alert_drive(180 if self.portraits == "test" else 70, rng, infrared=self.infrared)
        driver.arrives = 2.0 if self.company else 0.0
        return [driver, neighbour(self.company, driver, rng)] if self.company else [driver]

    def stamps(self, script):
        return np.arange(round(script.seconds * self.fps)) / self.fps


def takes(*, tuning):
    portraits, drowsy, alert = ("train", 6, 6) if tuning else ("test", 10, 20)
    return [
        Take(portraits, person, kind) for kind, count in ((True, drowsy), (False, alert)) for person in range(count)
    ]


@cache
def _studio(data, portraits):
    return Studio(data / "rigs", data / "real" / "portraits" / portraits)


def rendered(take, data, folder):
    """For each person in the take: the distinct images, their depth, and which of them each frame shows."""
    path, scripts = folder / f"{take.name}.poses.npz", take.scripts()
    if not path.exists():
        rng, studio, arrays = take.rng(1), _studio(data, take.portraits), {}
        for seat, script in enumerate(scripts):
            avatar = studio.likeness([studio.portraits[take.person - seat]], rng)
            poses = {}
            arrays[f"shown{seat}"] = [poses.setdefault(script.pose(time), len(poses)) for time in take.stamps(script)]
            shots = [render(avatar, *script.staged(pose), rng).frame for pose in poses]
            arrays[f"images{seat}"], arrays[f"depths{seat}"] = zip(
                *((shot.image, shot.depth) for shot in shots), strict=True
            )
        write_archive(path, KIND, VERSION, {}, {name: np.array(each) for name, each in arrays.items()}, compress=False)
    arrays = read_archive(path, KIND, VERSION)[1]
    return [[arrays[f"{name}{seat}"] for name in ("images", "depths", "shown")] for seat in range(len(scripts))]


def film(take, data, folder):
    """The take's frames, with the company to the right of the driver."""
    scripts, people, rng = take.scripts(), rendered(take, data, folder), take.rng(2)
    height, noise = max(script.scene.size[1] for script in scripts), rng.uniform(1, 4)
    for index, stamp in enumerate(take.stamps(scripts[0])):
        parts = [
            _placed(script, images[shown[index]], depths[shown[index]], stamp, height)
            for script, (images, depths, shown) in zip(scripts, people, strict=True)
        ]
        image, depth = (np.hstack(each) for each in zip(*parts, strict=True))
        grain = np.float32(noise) * rng.standard_normal(depth.shape, np.float32)
        if take.infrared:
            light = (image / np.float32(INFRARED_WHITE)) ** (1 / INFRARED_GAMMA) + grain / 255
            image = np.uint16(INFRARED_WHITE * light.clip(0, 2) ** INFRARED_GAMMA)
        else:
            image = np.uint8((image + grain[..., None]).clip(0, 255))
        yield Frame(image, stamp, depth if take.with_depth else None, scripts[0].scene.camera)


def _placed(script, image, depth, stamp, height):
    right_m, down_m, roll, exposure = script.placing(stamp)
    side, camera = len(image), script.scene.camera
    move = cv2.getRotationMatrix2D((side / 2, side / 2), roll, 1)
    move[:, 2] += np.multiply((right_m, down_m), camera.fx / script.distance_m)
    if script.still:  # a poster
        depth = np.full_like(depth, 1000 * script.distance_m)
    image, depth = (
        cv2.warpAffine(each, move, (side, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        for each, flags in ((image, cv2.INTER_LINEAR), (depth, cv2.INTER_NEAREST))
    )
    return image * np.float32(exposure), depth
