"""Which of a person's movements drive which of a robot's joints. config/robot_face.yaml shows the form."""

import math
from pathlib import Path
from typing import Annotated

import msgspec

from facs_au.aus import AUS
from facs_au.consumers.signals import SIDES
from facs_au.settings import CONFIG, Section, checked, read_yaml

EXAMPLE = CONFIG / "robot_face.yaml"
AU_INPUTS = {f"AU{au:02}{'_' * bool(side)}{side}": (au, side) for au in AUS for side in ("", *SIDES)}
HEAD_INPUTS = ("head_yaw", "head_pitch", "head_roll")
GAZE_INPUTS = ("gaze_yaw", "gaze_pitch")


class Joint(Section, frozen=True):
    """Its position is `rest` plus each input times its gain, in radians or metres."""

    gains: Annotated[dict[str, float], msgspec.Meta(min_length=1)]
    limits: tuple[float, float]
    max_speed: Annotated[float, msgspec.Meta(gt=0)]
    rest: float

    def __post_init__(self) -> None:
        for name in self.gains:
            if name not in (*AU_INPUTS, *HEAD_INPUTS, *GAZE_INPUTS):
                angles = ", ".join(HEAD_INPUTS + GAZE_INPUTS)
                raise ValueError(f"there is no input {name!r}; name an AU as AU01 or AU12_left, or one of {angles}")
        if not all(map(math.isfinite, (*self.gains.values(), *self.limits, self.max_speed, self.rest))):
            raise ValueError("every number must be finite")
        if not self.limits[0] <= self.rest <= self.limits[1]:
            raise ValueError("limits must be [lowest, highest], with rest between them")


class JointMap(Section, frozen=True):
    mirror: bool
    joints: Annotated[dict[str, Joint], msgspec.Meta(min_length=1)]


def load_joint_map(path: str | Path | None = None) -> JointMap:
    """By default the map of the example head."""
    path = Path(path or EXAMPLE)
    document = read_yaml(path)
    if isinstance(document, dict) and isinstance(document.get("joints"), dict):
        for name, joint in document["joints"].items():  # msgspec's own message would not say which
            checked(joint, Joint, f"{path}: joint {name}")
    return checked(document, JointMap, str(path))
