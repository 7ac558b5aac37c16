"""Learn a person's neutral face from their moments of rest, with no calibration.

A region is at rest while its activity is low in itself, and nothing in it has risen against the neutral face so far.
Both conditions cut off completely, so an expression that is held is never absorbed. A face that turns out calmer than
what was learned replaces that, since it was then an expression.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from facs_au.aus import REGIONS
from facs_au.neutral.observation import FaceState, Observation, RegionMap, blend, median_state
from facs_au.neutral.profile import MAX_SAMPLES
from facs_au.results import Landmarks

Compare = Callable[[np.ndarray, np.ndarray], np.ndarray]  # rough intensities of one appearance against another
# Each pair is where a weight begins to change, and where it has.
ACTIVITY = (0.8, 1.2)  # in units of the model's limit for a resting face
RISE = (0.35, 0.7)  # grades
CALMER = (0.15, 0.4)  # by this much, in units of that limit
FORGET_S = 0.3  # how fast a calmer face replaces the neutral one
GUESS_WORTH_S = 0.4  # the model's guess counts for as much as this long at rest
LEARNED_AFTER_S = 1.0
STEP_S = 0.09  # a neutral face changes slowly, so it is learned from about ten frames a second
SAMPLE_INTERVAL_S = 0.2


class NeutralLearner:
    """Brows, eyes and mouth rest separately, so that talking does not keep the brows from being learned."""

    def __init__(self, regions: RegionMap, memory_s: float) -> None:
        self._regions, self._memory_s = regions, memory_s
        self._calmer_s = np.zeros(len(REGIONS))
        self._state = FaceState(np.zeros((68, 3), np.float32), np.zeros(len(regions.appearance), np.float32))
        self._activity = np.zeros(len(regions.channels))
        self._since_step, self._since_sample = 0.0, SAMPLE_INTERVAL_S
        self._remember(np.zeros(len(REGIONS)))
        self.samples: deque[Landmarks] = deque(maxlen=MAX_SAMPLES)  # the latest frames with the whole face at rest

    def neutral(self, seen: Observation) -> FaceState:
        return blend(seen.neutral_guess, self._state, self._trust)

    def update(self, face: Landmarks, seen: Observation, compare: Compare, elapsed_s: float) -> None:
        self._since_step += elapsed_s
        if self._since_step >= STEP_S or not self._seconds.any():
            self._step(face, seen, compare, self._since_step)
            self._since_step = 0.0

    def _step(self, face: Landmarks, seen: Observation, compare: Compare, elapsed_s: float) -> None:
        regions = self._regions
        fall = regions.unrest(self._activity) - regions.unrest(seen.activity)
        rise = regions.peaks(seen.activity - self._activity) * (self._seconds >= GUESS_WORTH_S / 4)
        if seen.state.appearance.size and (known := self._seconds >= GUESS_WORTH_S).any():
            pair = seen.state.appearance, self._state.appearance
            shown, in_neutral = (regions.peaks(compare(*each)) for each in (pair, pair[::-1]))
            most_shown = (known * shown).max()
            # An expression shows a little in every region's appearance, so it holds them all.
            rise = np.maximum(rise, known * most_shown)
            # Which of two faces shows an expression is told best by holding each against the other. That too is judged
            # on the whole face: beside a laugh or shut eyes, resting brows seem to show something.
            is_calmer = (known * in_neutral).max() > most_shown
            fall = np.where(known, is_calmer * (in_neutral - shown + fall / 2), fall)
        at_rest = np.interp(regions.peaks(seen.activity / regions.rest_limits), ACTIVITY, (1, 0)) * seen.confidence
        at_rest *= np.maximum(np.interp(rise, RISE, (1, 0)), fall > CALMER[1])
        seconds = at_rest * elapsed_s
        calmer = np.interp(fall, CALMER, (0, 1))
        # Half replaced, an expression no longer shows as one. So what has begun is carried through, everywhere.
        self._calmer_s = np.clip(self._calmer_s + np.where(calmer == 1, 3 * seconds, 0) - elapsed_s, 0, 5 * FORGET_S)
        kept = np.exp(-seconds * np.maximum(calmer, self._calmer_s.max() > FORGET_S) / FORGET_S)
        self._remember(np.minimum(self._seconds * kept + seconds, self._memory_s))
        share = seconds / np.maximum(self._seconds, 1e-9)
        self._state = blend(self._state, seen.state, regions.spread(share))
        self._activity += share[regions.channels] * (seen.activity - self._activity)

        self._since_sample += elapsed_s
        if at_rest.min() > 0.3 and self._since_sample >= SAMPLE_INTERVAL_S:
            self.samples.append(face)
            self._since_sample = 0.0

    def adopt(self, resting: list[list[Observation]]) -> None:
        """Start from frames that are known to rest, as if for the whole memory. resting: those of each region."""
        for region, frames in enumerate(resting):
            if frames:
                only = np.arange(len(REGIONS)) == region
                state = median_state([seen.state for seen in frames])
                self._state = blend(self._state, state, self._regions.spread(only))
                activity = np.median([seen.activity for seen in frames], axis=0)
                self._activity = np.where(only[self._regions.channels], activity, self._activity)
                self._remember(np.where(only, self._memory_s, self._seconds))

    def _remember(self, seconds: np.ndarray) -> None:
        """Per region, how long at rest the neutral face stands for."""
        self._seconds, self.learned = seconds, bool(seconds.min() >= LEARNED_AFTER_S)
        self._trust = self._regions.spread(seconds / (seconds + GUESS_WORTH_S))
