"""A face as ARKit's blendshapes, which avatars and many robot heads take: all of them but the tongue."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from facs_au.consumers.face_range import FaceRange
from facs_au.consumers.signals import (
    LIPS_PART,
    SIDES,
    jaw_opening,
    levels,
    share,
    visible_eye_angles,
    weight,
)
from facs_au.results import Intensities, Landmarks

_PAIRED = {
    "browOuterUp": "AU02",
    "browDown": "AU04",
    "eyeWide": "AU05",
    "cheekSquint": "AU06",
    "eyeSquint": "AU07",
    "noseSneer": "AU09",
    "mouthUpperUp": "AU10",
    "mouthSmile": "AU12",
    "mouthDimple": "AU14",
    "mouthFrown": "AU15",
    "mouthLowerDown": "AU16",
    "mouthStretch": "AU20",
    "mouthPress": "AU24",
    "eyeBlink": "AU43",
    "jaw": "jaw",
    "mouth": "mouth",
}
_LEVEL_OF = {  # the shapes that are one of `signals.levels`
    "browInnerUp": "AU01",
    "mouthShrugLower": "AU17",
    "mouthPucker": "AU18",
    "mouthFunnel": "AU22",
    "mouthRollUpper": "upper_lip_roll",
    "mouthRollLower": "lower_lip_roll",
    "cheekPuff": "cheek_puff",
    "jawForward": "jaw_forward",
    "jawOpen": "jawOpen",
    **{shape + side.title(): f"{level}_{side}" for shape, level in _PAIRED.items() for side in SIDES},
}
_LOOKS = [f"eyeLook{way}{side.title()}" for way in ("Out", "In", "Up", "Down") for side in SIDES]
SHAPE_NAMES = (*_LEVEL_OF, "mouthClose", "mouthShrugUpper", *_LOOKS)
FULL_LOOK = math.radians(30)
UPPER_LIP_PUSH = 0.5  # the share of the chin's push that lips which touch pass on
# How far the jaw can be open, with slack lips, at AU25 from 0 to 1. From grade E on, the lips may be any way apart.
LIP_GAPS, SLACK_JAW = (0, 0.2, 0.4, 0.6, 0.8, 1), (0.05, 0.12, 0.25, 0.45, 0.75, 1)


@dataclass(frozen=True)
class Blendshapes:
    id: int
    weights: dict[str, float]  # 0 to 1. A shape that cannot be seen is left out
    position_m: np.ndarray  # the head's, as in `Landmarks`
    angles: np.ndarray


def blendshapes(track: Landmarks, face: Intensities, face_range: FaceRange | None = None) -> Blendshapes:
    """face_range: with it, the person's fullest movement gives a weight of 1."""
    weights = shape_weights(face, (face_range or FaceRange()).stretched(levels(face)))
    weights |= look_weights(visible_eye_angles(track, face))
    seen = {name: value for name, value in weights.items() if not math.isnan(value)}
    return Blendshapes(face.id, seen, track.position_m, track.angles)


def shape_weights(face: Intensities, named: Mapping[str, float]) -> dict[str, float]:
    """All shapes but the gaze's, from the face's levels; NaN for what cannot be seen."""
    weights = {shape: named[level] for shape, level in _LEVEL_OF.items()}
    for side in ("Left", "Right"):
        # AU23 has no sides, and ARKit has no shape for it: it adds to both what it has over AU24.
        tightening = named["AU23"] - named["AU24"]
        if tightening > 0:
            weights[f"mouthPress{side}"] = share(weights[f"mouthPress{side}"] + tightening)
    # mouthClose takes back the part of jawOpen that the lips do not follow, so it is never the larger.
    gap, jaw = weight(face, LIPS_PART), jaw_opening(face)
    weights["mouthClose"] = named["jawOpen"] * share(1 - float(np.interp(gap, LIP_GAPS, SLACK_JAW)) / max(jaw, 1e-6))
    weights["mouthShrugUpper"] = UPPER_LIP_PUSH * named["AU17"] * share(1 - gap / LIP_GAPS[2])
    return weights


def look_weights(angles: Mapping[str, tuple[float, float]]) -> dict[str, float]:
    """The gaze's shapes, from `visible_eye_angles`."""
    weights = {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        yaw, pitch = angles[side]
        for way, angle in (("Out", sign * yaw), ("In", -sign * yaw), ("Up", pitch), ("Down", -pitch)):
            weights[f"eyeLook{way}{side.title()}"] = share(angle / FULL_LOOK)
    return weights
