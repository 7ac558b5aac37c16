"""The feature stage: measure each face against that person's neutral face."""

import numpy as np

from facs_au.common.runtime import Network
from facs_au.common.tracing import compiled
from facs_au.errors import ModelError
from facs_au.features.distances import variation_rates
from facs_au.features.encoder import Encoder
from facs_au.model import Model
from facs_au.neutral.keeper import NeutralKeeper
from facs_au.neutral.observation import FaceState
from facs_au.results import Features, Landmarks
from facs_au.settings import NeutralSettings


class FeatureExtractor:
    """`neutral` keeps the neutral faces, and takes calibrations."""

    def __init__(self, model: Model, settings: NeutralSettings, *, stills: bool = False) -> None:
        part = model.part("features")
        try:
            self.observe = Encoder(model.info.encoder, part)
            self._comparison = Network(part["comparison"].tobytes()) if model.info.encoder.regions else None
        except (KeyError, RuntimeError, ValueError) as error:
            raise ModelError(f"the model's features part is damaged ({error!r}); train or install it again") from error
        self._rates = compiled(variation_rates, (68, 3), (68, 3))
        self.neutral = NeutralKeeper(model.info, self.observe, settings, stills=stills)

    def process(self, stamp: float, faces: list[Landmarks]) -> list[Features]:
        observations, results = [self.observe(face) for face in faces], []
        neutrals = self.neutral.step(stamp, faces, observations)
        for face, seen, (neutral, calibration) in zip(faces, observations, neutrals, strict=True):
            vector, _ = self.compare(seen.state, neutral)
            results.append(Features(face.id, vector, neutral.shape.astype(np.float32), seen.confidence, calibration))
        self.neutral.learn(faces, observations, lambda *pair: self._compared(*pair)[1])
        return results

    def compare(self, state: FaceState, neutral: FaceState) -> tuple[np.ndarray, np.ndarray]:
        """`Features.vector`, and the network's rough intensities, which are empty if the model has no network."""
        learned, change = self._compared(state.appearance, neutral.appearance)
        return np.concatenate([*self._rates(state.shape, neutral.shape), learned]), change

    def _compared(self, now: np.ndarray, neutral: np.ndarray) -> list[np.ndarray]:
        return [each[0] for each in self._comparison(now[None], neutral[None])] if self._comparison else [now, now]
