"""The intensity stage: the RBF networks' outputs, steadied over time, with blinks told from longer closures."""

import math
from collections.abc import Sequence

import numpy as np

from facs_au.aus import BLINK, EYES_CLOSED, MOVEMENTS, au_of, region_of
from facs_au.common.per_face import Clock, PerFace
from facs_au.errors import ModelError, SettingsError
from facs_au.intensity.bank import RBFBank
from facs_au.intensity.sides import sided_aus
from facs_au.model import Model
from facs_au.results import Features, Intensities
from facs_au.settings import IntensitySettings

UNSMOOTHED_STEP = 1.5  # a change this large passes whole, so that a blink is not flattened
OPEN_BELOW = 1.0  # AU43


class _Smoothed:
    def __init__(self) -> None:
        self.clock = Clock()
        self.values: np.ndarray | None = None
        self.closing_since: float | None = None


class IntensityEstimator:
    """aus: the ones to estimate, by default all that the model knows."""

    def __init__(
        self, model: Model, settings: IntensitySettings, aus: Sequence[int] | None = None, *, stills: bool = False
    ) -> None:
        bank = RBFBank.from_part(model.part("intensity"))
        network_of = {int(name): name for name in bank.names if name.isdigit()}
        if EYES_CLOSED in network_of:
            network_of[BLINK] = str(EYES_CLOSED)
        known = sorted(network_of)
        if unknown := sorted(set(aus or ()) - set(known)):
            raise SettingsError(f"the model has no AU {unknown[0]}; it has {', '.join(map(str, known))}")
        self.aus = tuple(au for au in known if not aus or au in aus)
        self.sided_aus = tuple(au for au in self.aus if au in sided_aus(bank.names))
        self._movements = [name for name in bank.names if name in MOVEMENTS]
        outputs = [network_of[au] for au in self.aus] + [f"{side}{au}" for side in "LR" for au in self.sided_aus]
        outputs += self._movements
        self._predict, self._features = bank.compiled(outputs), bank.n_features
        self._regions = np.array([region_of(name) for name in outputs])
        self._measured = np.array([au_of(name) not in model.info.unmeasured for name in outputs], np.float32)
        self._blink = self.aus.index(BLINK) if BLINK in self.aus else None
        self._settings, self._stills = settings, stills
        self._histories = PerFace(_Smoothed)

    def process(self, stamp: float, faces: list[Features]) -> list[Intensities]:
        if self._stills:
            self._histories.clear()
        histories = self._histories.step(face.id for face in faces)
        return [self._estimate(stamp, *each) for each in zip(faces, histories, strict=True)]

    def _estimate(self, stamp: float, face: Features, history: _Smoothed) -> Intensities:
        if len(face.vector) != self._features:
            raise ModelError(f"the RBF networks take {self._features} features, not {len(face.vector)}")
        (values,), elapsed_s = self._predict(face.vector), history.clock.tick(stamp)
        if history.values is not None and self._settings.smoothing_s:
            change = values - history.values
            lag = math.exp(-elapsed_s / self._settings.smoothing_s) * np.maximum(1 - abs(change) / UNSMOOTHED_STEP, 0)
            values = values - lag * change
        history.values = values

        confidence = face.region_confidence[self._regions] * self._measured
        shown = np.where(confidence > 0, values, np.nan)
        if self._blink is not None:
            if history.closing_since is None or shown[self._blink] < OPEN_BELOW:
                history.closing_since = stamp
            shown[self._blink] *= stamp - history.closing_since <= self._settings.max_blink_s + 1e-4
        count, sides = len(self.aus), len(self.sided_aus)
        return Intensities(
            id=face.id,
            aus=self.aus,
            intensity=shown[:count],
            confidence=confidence[:count],
            sided_aus=self.sided_aus,
            left=shown[count : count + sides],
            right=shown[count + sides : count + 2 * sides],
            calibration=face.calibration,
            movements=dict(zip(self._movements, shown[count + 2 * sides :].tolist(), strict=True)),
        )
