"""The activation stage: the cascade on the tracked crop, calibrated, then held steady and true to the intensity."""

from functools import cache

import numpy as np

from facs_au.activation import without_image
from facs_au.activation.calibration import calibrated, evidence
from facs_au.activation.part import from_part
from facs_au.activation.reader import CascadeReader
from facs_au.activation.shapes import LANDMARKS
from facs_au.aus import BLINK, EYES_CLOSED, RARE_AUS
from facs_au.common.per_face import PerFace
from facs_au.model import Model
from facs_au.results import Activations, Features, Intensities, Landmarks
from facs_au.settings import ActivationSettings

NEVER_ACTIVE_BELOW = 0.5  # intensity
NOMINAL_THRESHOLD = 0.5  # the setting under which each AU has the threshold that its model names
ALWAYS_ACTIVE_FROM = 1.99  # not 2, so that the rule also holds for values that are rounded for a table


class _States:
    def __init__(self) -> None:
        self.aus: tuple[int, ...] = ()
        self.active: np.ndarray | bool = False


class ActivationDetector:
    """Answers for the AUs that the intensities hold. With `stills`, nothing carries over between frames."""

    def __init__(self, model: Model, settings: ActivationSettings, *, stills: bool = False) -> None:
        part = model.part("activation")
        self._from_intensity = part.get(without_image.KEY)
        if self._from_intensity is None:
            cascade, self._weights = from_part(part, len(model.info.thresholds))
            cascade = cascade.constrained(landmarks=settings.landmark_constraint, aus=settings.au_constraint)
            self._cascade = CascadeReader(cascade)
        self._settings, self._stills = settings, stills
        self._layout = cache(lambda aus: _layout(aus, model.info.thresholds, settings.rare_share))
        self._histories = PerFace(_States)

    def process(
        self, stamp: float, tracks: list[Landmarks], features: list[Features], intensities: list[Intensities]
    ) -> list[Activations]:
        """The three lists hold the same faces in the same order. No state waits on time, so none swallows a blink."""
        if self._stills:
            self._histories.clear()
        histories = self._histories.step(track.id for track in tracks)
        return [self._detect(*face) for face in zip(tracks, features, intensities, histories, strict=True)]

    def _read(self, track: Landmarks, features: Features, intensities: Intensities) -> tuple[np.ndarray, np.ndarray]:
        """The probabilities, NaN where the intensity is, and the (28, 2) landmarks in the image."""
        (channels, _), intensity = self._layout(intensities.aus), intensities.intensity
        if self._from_intensity is not None:
            return without_image.probability_of(self._from_intensity[:, channels], intensity), track.pixels[LANDMARKS]
        from_cascade, turn, movement, pixels = self._cascade(track, features.neutral_shape, features.vector)
        rows = evidence(from_cascade[channels], intensity, turn, movement)
        return calibrated(self._weights[:, channels], rows), pixels

    def _detect(self, track: Landmarks, features: Features, intensities: Intensities, history: _States) -> Activations:
        aus, intensity = intensities.aus, intensities.intensity
        probability, pixels = self._read(track, features, intensities)
        if BLINK in aus:  # closed eyes are a blink only for as long as the blink's intensity lasts
            blink = aus.index(BLINK)
            probability[blink] *= min(intensity[blink] / NEVER_ACTIVE_BELOW, 1)

        was_active = history.active if history.aus == aus else False
        levels = self._layout(aus)[1] * (self._settings.threshold - self._settings.hysteresis * was_active)
        history.aus, history.active = aus, decide(probability >= levels, intensity)
        return Activations(
            id=track.id,
            aus=aus,
            probability=probability,
            active=history.active.copy(),
            confidence=intensities.confidence,
            pixels=pixels,
            calibration=intensities.calibration,
        )


def decide(likely: np.ndarray, intensity: np.ndarray) -> np.ndarray:
    """Which AUs are active. The intensity has the last word at both ends, and NaN is never active."""
    return (likely & (intensity >= NEVER_ACTIVE_BELOW)) | (intensity >= ALWAYS_ACTIVE_FROM)


def _layout(aus: tuple[int, ...], thresholds: dict[int, float], rare_share: float | None) -> tuple[np.ndarray, ...]:
    """Each AU's place among the cascade's, and its share of the settings' threshold and hysteresis."""
    own = [EYES_CLOSED if au == BLINK else au for au in aus]
    shares = np.array([thresholds[au] / NOMINAL_THRESHOLD for au in own])
    if rare_share is not None:
        shares[np.isin(aus, RARE_AUS)] = rare_share
    return np.array([list(thresholds).index(au) for au in own], np.intp), shares
