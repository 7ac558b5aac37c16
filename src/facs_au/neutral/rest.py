"""Learn a person's neutral face from their moments of rest, with no calibration."""

from collections import deque

import numpy as np

from facs_au.aus import CHANNEL_AUS, RARE_AUS, REGIONS
from facs_au.features.reader import CHANNEL_REGIONS, Reading
from facs_au.neutral.profile import MAX_SAMPLES
from facs_au.results import Landmarks

# A region is at rest while its activity is low in itself, and no higher than it has been at rest so far. Both
# gates close completely, so an expression that is held is never absorbed, however long it lasts.
LOW_ACTIVITY = (1.1, 1.7)  # the gate is open below the first and shut above the second
LOW_RISE = (0.35, 0.7)
CALMER = (0.15, 0.4)  # than the rest seen so far, which was then perhaps, or clearly, an expression
# A faint AU may show only beside the rest seen so far. That slows the learning, but as that rest may be the
# expression, never stops it.
LOW_CHANGE, LEAST_PACE = (0.35, 0.7), 0.01
FORGET_S = 0.3  # how fast that rest is given up
GUESS_WORTH_S = 0.4  # the model's guess counts for as much as this long at rest
LEARNED_AFTER_S = 1.0
SAMPLE_INTERVAL_S = 0.2
_IN_REGION = np.arange(len(REGIONS))[:, None] == CHANNEL_REGIONS
# A rare AU that has been there from the first frame is more often the person's build. So it counts for less against
# rest, and for little in telling which face is calmer.
_RARE = np.isin(CHANNEL_AUS, RARE_AUS)
_DOUBT, _WORTH = np.where(_RARE, 0.4, 1), np.where(_RARE, 0.1, 1)


class RestLearner:
    """Brows, eyes and mouth rest separately, so that talking does not keep the brows from being learned."""

    def __init__(self, state_regions: np.ndarray, memory_s: float) -> None:
        self._state_regions, self._memory_s = state_regions, memory_s
        self._seconds = np.zeros(len(REGIONS))
        self._state = np.zeros(len(state_regions))
        self._activity = np.zeros(len(CHANNEL_REGIONS))
        self._since_sample = SAMPLE_INTERVAL_S
        self.samples: deque[Landmarks] = deque(maxlen=MAX_SAMPLES)  # the latest frames with the whole face at rest

    @property
    def learned(self) -> bool:
        return bool(self._seconds.min() >= LEARNED_AFTER_S)

    def neutral(self, reading: Reading) -> np.ndarray:
        trust = (self._seconds / (self._seconds + GUESS_WORTH_S))[self._state_regions]
        return reading.rest_guess + trust * (self._state - reading.rest_guess)

    def update(self, face: Landmarks, reading: Reading, change: np.ndarray, elapsed_s: float) -> None:
        """change: the frame's evidence against its neutral face; empty if the model has none."""
        now, before = _IN_REGION * reading.activity, _IN_REGION * self._activity
        fall = np.sqrt(np.square(before) @ _WORTH) - np.sqrt(np.square(now) @ _WORTH)
        calmer, clear = np.interp(fall, CALMER, (0, 1)), fall > CALMER[1]
        steady = np.where(clear | (self._seconds < GUESS_WORTH_S / 4), 1, _gate((now - before).max(1), LOW_RISE))
        at_rest = _gate((_DOUBT * now).max(1), LOW_ACTIVITY) * steady * reading.confidence
        if change.size:
            pace = np.interp((_IN_REGION * change).max(1), LOW_CHANGE, (1, LEAST_PACE))
            at_rest *= np.where(clear | (self._seconds < LEARNED_AFTER_S), 1, pace)
        seconds = at_rest * elapsed_s
        self._seconds = np.minimum(self._seconds * np.exp(-seconds * calmer / FORGET_S) + seconds, self._memory_s)
        share = seconds / np.maximum(self._seconds, 1e-9)
        self._state += share[self._state_regions] * (reading.state - self._state)
        self._activity += share[CHANNEL_REGIONS] * (reading.activity - self._activity)

        self._since_sample += elapsed_s
        if at_rest.min() > 0.3 and self._since_sample >= SAMPLE_INTERVAL_S:
            self.samples.append(face)
            self._since_sample = 0.0


def _gate(values: np.ndarray, edges: tuple[float, float]) -> np.ndarray:
    return np.interp(values, edges, (1, 0))
