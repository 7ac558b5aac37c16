"""Which prototypical expression a face's AUs form. That is a configuration of the face, and not a feeling."""

import math
from dataclasses import dataclass

import numpy as np

from facs_au.aus import ACTION_UNITS, MAX_INTENSITY
from facs_au.consumers.signals import weight
from facs_au.results import Intensities

# How likely each AU is to show in each prototype. Nobody shows all of one, and a neutral face may be talking.
# These are the usual FACS descriptions, adjusted to what the model measures on training faces.
PROTOTYPES: dict[str, dict[int, float]] = {
    "neutral": {12: 0.01, 25: 0.25, 26: 0.12},
    "happiness": {1: 0.15, 2: 0.15, 6: 0.55, 7: 0.3, 10: 0.2, 12: 0.98, 20: 0.08, 25: 0.6, 26: 0.2},
    "sadness": {1: 0.75, 4: 0.45, 7: 0.25, 15: 0.65, 17: 0.45, 24: 0.12, 25: 0.1},
    "surprise": {1: 0.8, 2: 0.85, 5: 0.6, 12: 0.02, 25: 0.85, 26: 0.8, 27: 0.2},
    "fear": {1: 0.75, 2: 0.5, 4: 0.4, 5: 0.7, 7: 0.08, 10: 0.1, 15: 0.12, 20: 0.6, 25: 0.9, 26: 0.4, 27: 0.15},
    "anger": {4: 0.9, 5: 0.25, 7: 0.5, 9: 0.15, 10: 0.15, 15: 0.15, 17: 0.35, 23: 0.3, 24: 0.45, 25: 0.35, 26: 0.2},
    "disgust": {4: 0.6, 6: 0.4, 7: 0.65, 9: 0.65, 10: 0.7, 12: 0.08, 15: 0.25, 17: 0.45, 20: 0.1, 25: 0.45, 26: 0.12},
}
EXPRESSIONS = tuple(PROTOTYPES)
SCORE_NAMES = tuple(f"expression_{name}" for name in EXPRESSIONS)  # as columns, and as inputs of a joint map
STRAY = 0.04  # how likely an AU is in a prototype that does not list it
NEUTRAL_ODDS = 2.0  # against any other one, before the AUs are known
ABSENCE_WEIGHT = 0.6  # AUs are more often missed than imagined, and are missed together
SHOWN = (0.5, 2.0)  # the intensities between which an AU goes from absent to present

_UNITS = [unit for unit in ACTION_UNITS if any(unit.number in aus for aus in PROTOTYPES.values())]
_CHANCES = np.array([[aus.get(unit.number, STRAY) for unit in _UNITS] for aus in PROTOTYPES.values()])
_IF_PRESENT, _IF_ABSENT = np.log(_CHANCES), ABSENCE_WEIGHT * np.log1p(-_CHANCES)
_PRIOR = np.log([NEUTRAL_ODDS if name == "neutral" else 1 for name in EXPRESSIONS])
_NEEDED = np.array([[unit.region == region for unit in _UNITS] for region in ("brows", "mouth")])


@dataclass(frozen=True)
class ExpressionScores:
    id: int
    name: str  # the one of `EXPRESSIONS` with the highest score; empty while the brows or the mouth are hidden
    scores: dict[str, float]  # for each of them; they add up to 1, or are all NaN


def expression(face: Intensities) -> ExpressionScores:
    """A naive Bayes classifier, in which an AU that is hidden or not in the model is evidence for nothing."""
    intensity = MAX_INTENSITY * np.array([weight(face, unit.number) for unit in _UNITS])
    seen = ~np.isnan(intensity)
    if not (_NEEDED @ seen).all():
        return ExpressionScores(face.id, "", dict.fromkeys(EXPRESSIONS, math.nan))
    present = np.interp(intensity[seen], SHOWN, (0, 1))
    evidence = _PRIOR + _IF_PRESENT[:, seen] @ present + _IF_ABSENT[:, seen] @ (1 - present)
    odds = np.exp(evidence - evidence.max())
    scores = (odds / odds.sum()).astype(np.float32).tolist()
    return ExpressionScores(face.id, EXPRESSIONS[evidence.argmax()], dict(zip(EXPRESSIONS, scores, strict=True)))
