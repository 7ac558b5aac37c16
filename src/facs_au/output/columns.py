"""The CSV's optional columns, in groups that each have an option of the same name."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from facs_au.analyzer import Face
from facs_au.aus import AUS
from facs_au.consumers.blendshapes import SHAPE_NAMES, blendshapes
from facs_au.consumers.expression import SCORE_NAMES, expression
from facs_au.landmarks.eyes import eyes_of


class ColumnGroup(NamedTuple):
    meaning: str
    formats: dict[str, str]  # by column
    cells: Callable[[Face], Sequence[float | str]]  # NaN where unknown


def _expression(face: Face) -> Sequence[float | str]:
    result = expression(face.intensities)
    return result.name, *result.scores.values()


def _probabilities(face: Face) -> Sequence[float]:
    return [face.probability.get(au, math.nan) for au in AUS]


def _blendshapes(face: Face) -> Sequence[float]:
    weights = blendshapes(face.track, face.intensities).weights
    return [weights.get(name, math.nan) for name in SHAPE_NAMES]


_EYE_POINTS = (*(f"lid{point}" for point in range(16)), *(f"iris{point}" for point in range(5)))
_EYE_COLUMNS = [f"{side}_{point}_{axis}" for side in ("right", "left") for point in _EYE_POINTS for axis in "xyXYZ"]


def _eye_landmarks(face: Face) -> Sequence[float]:
    if (eyes := eyes_of(face.track)) is None:
        return [math.nan] * len(_EYE_COLUMNS)
    pixels, metres = np.hstack([eyes.outline_pixels, eyes.iris_pixels]), np.hstack([eyes.outline_m, eyes.iris_m])
    return list(np.dstack([pixels, 1000 * metres]).ravel().tolist())


COLUMN_GROUPS = {
    "expression": ColumnGroup(
        "the prototypical expression that the AUs form, and a score for each",
        {"expression": "%s", **dict.fromkeys(SCORE_NAMES, "%.4f")},
        _expression,
    ),
    "probabilities": ColumnGroup(
        "each AU's probability of being active", {f"probability_au{au:02}": "%.4f" for au in AUS}, _probabilities
    ),
    "blendshapes": ColumnGroup("ARKit's blendshapes", dict.fromkeys(SHAPE_NAMES, "%.4f"), _blendshapes),
    "eye_landmarks": ColumnGroup(
        "each eye's outline and iris, in pixels and millimetres", dict.fromkeys(_EYE_COLUMNS, "%.2f"), _eye_landmarks
    ),
}
