"""A face as ARKit's blendshapes, which avatars and many robot heads take."""

import math
from dataclasses import dataclass

import numpy as np

from facs_au.aus import EYES_CLOSED
from facs_au.consumers.signals import SIDES, eye_angles, jaw_opening, shows_lids, weight
from facs_au.results import Intensities, Landmarks

# Each shape is the strongest of its AUs.
WHOLE: dict[str, tuple[int, ...]] = {
    "browInnerUp": (1,),
    "mouthShrugLower": (17,),
    "mouthPucker": (18,),
    "mouthFunnel": (22,),
    "mouthRollUpper": (28,),
    "mouthRollLower": (28,),
}
PAIRED = {
    "browOuterUp": (2,),
    "browDown": (4,),
    "eyeWide": (5,),
    "cheekSquint": (6,),
    "eyeSquint": (7,),
    "noseSneer": (9,),
    "mouthUpperUp": (10,),
    "mouthSmile": (12,),
    "mouthDimple": (14,),
    "mouthFrown": (15,),
    "mouthLowerDown": (16,),
    "mouthStretch": (20,),
    "mouthPress": (23, 24),
    "eyeBlink": (EYES_CLOSED,),
}
_SHAPES = [(name, aus, "") for name, aus in WHOLE.items()]
_SHAPES += [(name + side.title(), aus, side) for name, aus in PAIRED.items() for side in SIDES]
FULL_LOOK = math.radians(30)
IRISES_HIDDEN = 0.5  # AU43


@dataclass(frozen=True)
class Blendshapes:
    id: int
    weights: dict[str, float]  # 0 to 1. A shape that cannot be seen is left out
    position_m: np.ndarray  # the head's, as in `Landmarks`
    angles: np.ndarray


def blendshapes(track: Landmarks, face: Intensities) -> Blendshapes:
    weights = {name: max(weight(face, au, side) for au in aus) for name, aus, side in _SHAPES}
    if not shows_lids(track):
        del weights["eyeBlinkLeft"], weights["eyeBlinkRight"]
    weights["jawOpen"] = jaw_opening(face)
    yaw, pitch = (angle / FULL_LOOK for angle in visible_gaze(track, face))
    for side, outwards in (("Left", yaw), ("Right", -yaw)):
        for way, value in (("Out", outwards), ("In", -outwards), ("Up", pitch), ("Down", -pitch)):
            weights[f"eyeLook{way}{side}"] = min(max(value, 0.0), 1.0) if math.isfinite(value) else math.nan
    seen = {name: value for name, value in weights.items() if not math.isnan(value)}
    return Blendshapes(face.id, seen, track.position_m, track.angles)


def visible_gaze(track: Landmarks, face: Intensities) -> tuple[float, float]:
    """The gaze within the head; NaN while the eyes are hidden or shut, when the tracker can only guess."""
    return eye_angles(track) if weight(face, EYES_CLOSED) < IRISES_HIDDEN else (math.nan, math.nan)
