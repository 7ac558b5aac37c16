"""Whether a face is still the same person, and whether it is a profile's. This is no face recognition."""

import math

import numpy as np

from facs_au.neutral.observation import Observation

# Between these turns or strengths of expression, the required likeness falls from its first value to its second.
TURN_DEGREES, EXPRESSION_GRADES = (15, 45), (1.5, 4.5)
RECENT_S, USUAL_S = 0.25, 10.0  # a track whose recent signature leaves its usual one has passed to someone else
CLEAR_VIEW, JUMP_MARGIN = 0.9, 0.17  # so has one whose signature leaves the recent one in a single clear frame


class Identity:
    """Running means of one track's signature. same_person: as in the model's manifest."""

    def __init__(self, same_person: tuple[float, float]) -> None:
        self.seen_s = 0.0  # in clear view
        self._same_person, self._required = same_person, same_person[1]
        self._recent: np.ndarray | float = 0.0
        self._usual: np.ndarray | float = 0.0

    def update(self, seen: Observation, elapsed_s: float) -> bool:
        """False if the track has passed to someone else."""
        if seen.signature is None:
            return True
        confidence, (calm, hard) = float(seen.confidence.min()), self._same_person
        difficulty = max(_ramp(seen.turn, TURN_DEGREES), _ramp(float(seen.activity.max()), EXPRESSION_GRADES))
        seconds, required = elapsed_s * confidence**2, calm + difficulty * (hard - calm)
        clear = self.seen_s > RECENT_S and confidence > CLEAR_VIEW
        jumped = clear and _cosine(self._recent, seen.signature) < required - JUMP_MARGIN
        self.seen_s += seconds
        self._required += (required - self._required) * seconds / (min(self.seen_s, USUAL_S) + 1e-9)
        self._recent = self._recent * math.exp(-seconds / RECENT_S) + seconds * seen.signature
        self._usual = self._usual * math.exp(-seconds / USUAL_S) + seconds * seen.signature
        return not (jumped or self.likeness(self._recent) < self._same_person[1])

    def likeness(self, signature: np.ndarray | float | None) -> float:
        return 1.0 if signature is None or not self.seen_s else _cosine(self._usual, signature)

    def matches(self, signature: np.ndarray | None) -> bool:
        return self.likeness(signature) >= self._required


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(max((value - ends[0]) / (ends[1] - ends[0]), 0), 1)


def _cosine(first: np.ndarray | float, second: np.ndarray | float) -> float:
    return float(np.dot(first, second)) / math.sqrt(np.dot(first, first) * np.dot(second, second))
