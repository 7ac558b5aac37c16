"""Which of a person's movements drive which of a robot's joints. config/robot_face.yaml shows the form."""

import math
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import msgspec

from facs_au.consumers.blendshapes import SHAPE_NAMES, look_weights, shape_weights
from facs_au.consumers.expression import SCORE_NAMES, expression
from facs_au.consumers.face_range import FaceRange
from facs_au.consumers.signals import LEVEL_NAMES, head_angles, levels, visible_eye_angles
from facs_au.results import Intensities, Landmarks
from facs_au.settings import CONFIG, Section, checked, read_yaml

EXAMPLE = CONFIG / "robot_face.yaml"
HEAD_INPUTS = ("head_yaw", "head_pitch", "head_roll")
GAZE_INPUTS = {
    f"gaze_{angle}{'_' * bool(side)}{side}": (side, index)
    for side in ("", "left", "right")
    for index, angle in enumerate(("yaw", "pitch"))
}
INPUTS = (*LEVEL_NAMES, *SHAPE_NAMES, *SCORE_NAMES, *HEAD_INPUTS, *GAZE_INPUTS)
_OTHER_SIDE = {"left": "right", "right": "left", "Left": "Right", "Right": "Left"}


def read_inputs(track: Landmarks, face: Intensities, face_range: FaceRange, min_confidence: float) -> dict[str, float]:
    """The value of each of `INPUTS`, NaN if it cannot be seen."""
    named, gazes = face_range.stretched(levels(face, min_confidence)), visible_eye_angles(track, face)
    return {
        **named,
        **shape_weights(face, named),
        **look_weights(gazes),
        **dict(zip(SCORE_NAMES, expression(face).scores.values(), strict=True)),
        **dict(zip(HEAD_INPUTS, head_angles(track), strict=True)),
        **{name: gazes[side][index] for name, (side, index) in GAZE_INPUTS.items()},
    }


def mirrored(name: str) -> tuple[str, int]:
    """The input that stands for this one in a mirror, and its sign."""
    other = re.sub("([lL]eft|[rR]ight)$", lambda side: _OTHER_SIDE[side[0]], name)
    return other, -1 if name.startswith(("head_yaw", "head_roll", "gaze_yaw")) else 1


class Joint(Section, frozen=True):
    """Its position is `rest` plus each input times its gain, in radians or metres."""

    gains: Annotated[dict[str, float], msgspec.Meta(min_length=1)]
    limits: tuple[float, float]
    max_speed: Annotated[float, msgspec.Meta(gt=0)]
    rest: float

    def __post_init__(self) -> None:
        for name in self.gains:
            if name not in INPUTS:
                like = get_close_matches(name, INPUTS) or ("AU01", "AU12_left", "mouthPucker", "head_yaw")
                raise ValueError(f"there is no input {name!r}; there are {', '.join(like)} and more")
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
