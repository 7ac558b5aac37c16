"""Learn a person's neutral face from their moments of rest, with no calibration."""

from collections import deque

import numpy as np

from facs_au.aus import RARE_AUS, REGIONS, au_of
from facs_au.neutral.observation import FaceState, Observation, RegionMap
from facs_au.neutral.profile import MAX_SAMPLES
from facs_au.results import Landmarks

LOW_ACTIVITY = (1.1, 1.7)  # the gate is open below the first and shut above the second
LOW_RISE = (0.35, 0.7)
CALMER = (0.15, 0.4)  # than the rest seen so far, which was then perhaps, or clearly, an expression
LOW_CHANGE, LEAST_PACE = (0.35, 0.7), 0.01
FORGET_S = 0.3  # how fast that rest is given up
GUESS_WORTH_S = 0.4  # the model's guess counts for as much as this long at rest
LEARNED_AFTER_S = 1.0
SAMPLE_INTERVAL_S = 0.2


class NeutralLearner:
    """Brows, eyes and mouth rest separately, so that talking does not keep the brows from being learned."""

    def __init__(self, regions: RegionMap, memory_s: float) -> None:
        self._regions, self._memory_s = regions, memory_s
        self._seconds = np.zeros(len(REGIONS))
        self._state = FaceState(np.zeros((68, 3)), np.zeros(len(regions.appearance), np.float32))
        self._activity = np.zeros(len(regions.channels))
        self._since_sample = SAMPLE_INTERVAL_S
        self.samples: deque[Landmarks] = deque(maxlen=MAX_SAMPLES)  # the latest frames with the whole face at rest
        rare = np.isin([au_of(name) or 0 for name in regions.names], RARE_AUS)
        self._doubt, self._worth = np.where(rare, 0.4, 1), np.where(rare, 0.1, 1)

    @property
    def learned(self) -> bool:
        return bool(self._seconds.min() >= LEARNED_AFTER_S)

    def neutral(self, seen: Observation) -> FaceState:
        return self._regions.blend(seen.neutral_guess, self._state, self._seconds / (self._seconds + GUESS_WORTH_S))

    def update(self, face: Landmarks, seen: Observation, change: np.ndarray, elapsed_s: float) -> None:
        """change: the frame's rough intensities against its neutral face; empty if the model has none."""
        member = np.arange(len(REGIONS))[:, None] == self._regions.channels
        now, before = member * seen.activity, member * self._activity
        fall = np.sqrt(np.square(before) @ self._worth) - np.sqrt(np.square(now) @ self._worth)
        calmer, clear = np.interp(fall, CALMER, (0, 1)), fall > CALMER[1]
        steady = np.where(clear | (self._seconds < GUESS_WORTH_S / 4), 1, _gate((now - before).max(1), LOW_RISE))
        at_rest = _gate((self._doubt * now).max(1), LOW_ACTIVITY) * steady * seen.confidence
        if change.size:
            pace = np.interp((member * change).max(1), LOW_CHANGE, (1, LEAST_PACE))
            at_rest *= np.where(clear | (self._seconds < LEARNED_AFTER_S), 1, pace)
        seconds = at_rest * elapsed_s
        self._seconds = np.minimum(self._seconds * np.exp(-seconds * calmer / FORGET_S) + seconds, self._memory_s)
        share = seconds / np.maximum(self._seconds, 1e-9)
        self._state = self._regions.blend(self._state, seen.state, share)
        self._activity += share[self._regions.channels] * (seen.activity - self._activity)

        self._since_sample += elapsed_s
        if at_rest.min() > 0.3 and self._since_sample >= SAMPLE_INTERVAL_S:
            self.samples.append(face)
            self._since_sample = 0.0


def _gate(values: np.ndarray, edges: tuple[float, float]) -> np.ndarray:
    return np.interp(values, edges, (1, 0))
