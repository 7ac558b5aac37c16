"""One face over time: the evidence that it is a face, and whether a new fit is still the same person."""

import math
from dataclasses import dataclass

import numpy as np

from facs_au.common.imaging import Box
from facs_au.landmarks.fitting import CERTAIN, Fit
from facs_au.landmarks.learned import TrackingNetworks, signature_input

# A thumbnail is of the same person while it is at most this much less like the last one than it has been lately,
# within these bounds. A head that has turned by many degrees since may look less alike still.
LIKENESS_DROP, LIKENESS_BOUNDS = 0.25, (0.4, 0.72)
TURN_DEGREES, TURN_ALLOWANCE = (4, 14), 0.3
# Signatures this near are one person's, however the thumbnail has changed: in the next frame, and after being hidden.
SAME_SIGNATURE, SIGNATURE_AFTER_A_GAP = 1.1, 1.35
# In a box under the first size a signature is noisy, and by the second its limits are wider by this share.
SMALL_BOX_PIXELS, SMALL_ALLOWANCE = (120, 60), 0.7
SIGNATURE_FRAMES = 30  # that a track averages
MOST_EVIDENCE = 20.0  # the verifier's logits, summed. A track ends when later frames have used them up
STILL_SHARE = 0.03  # of its box per frame; a face that moves more is expected to go on moving
REACH = (1.0, 4.0)  # how far a hidden face may move, in sizes of its box: at once, and per second


@dataclass(eq=False)
class Track:
    fit: Fit
    stamp: float
    evidence: float
    appearance: np.ndarray  # the running mean of `signature_input`
    id: int | None = None  # until it is confirmed
    step: complex = 0j  # pixels that it moved in its last frame
    frames: int = 1
    missed: int = 0  # frames since it was last seen
    usual_likeness: float = 0.8  # of its successive thumbnails

    @classmethod
    def start(cls, fit: Fit, stamp: float) -> "Track":
        return cls(fit, stamp, min(fit.logit, CERTAIN), signature_input(fit.descriptor, fit.thumbnail))

    @property
    def box(self) -> Box:
        return self.fit.mesh.box

    @property
    def next_box(self) -> Box:
        """Where to fit in the next frame."""
        x, y, size, angle = self.box
        if abs(self.step) < STILL_SHARE * size:
            return self.box
        return Box(x + self.step.real, y + self.step.imag, size, angle)

    def advance(self, fit: Fit, stamp: float) -> None:
        box = fit.mesh.box
        self.step = complex(box.x - self.box.x, box.y - self.box.y) if self.missed <= 1 else 0j
        self.usual_likeness = (self.usual_likeness + self.likeness(fit)) / 2
        self.evidence = min(self.evidence + min(fit.logit, CERTAIN), MOST_EVIDENCE)
        self.fit, self.stamp, self.frames, self.missed = fit, stamp, self.frames + 1, 0
        change = signature_input(fit.descriptor, fit.thumbnail) - self.appearance
        self.appearance += change * (1 / min(self.frames, SIGNATURE_FRAMES))

    def likeness(self, fit: Fit) -> float:
        return float(self.fit.thumbnail @ fit.thumbnail)

    def looks_unchanged(self, fit: Fit) -> bool:
        turned = math.degrees(math.acos(min(max(self.fit.head.turn[:, 2] @ fit.head.turn[:, 2], -1), 1)))
        allowance = TURN_ALLOWANCE * min(max((turned - TURN_DEGREES[0]) / (TURN_DEGREES[1] - TURN_DEGREES[0]), 0), 1)
        least = min(max(self.usual_likeness - LIKENESS_DROP, LIKENESS_BOUNDS[0]), LIKENESS_BOUNDS[1])
        return self.likeness(fit) >= least - allowance

    def could_become(self, fit: Fit, networks: TrackingNetworks) -> bool:
        """In the next frame. A face that is not clear looks unlike itself, and shows nobody else either."""
        if not fit.is_clear or self.looks_unchanged(fit):
            return True
        distance = networks.distance(self.appearance, signature_input(fit.descriptor, fit.thumbnail))
        return distance <= self._widened(SAME_SIGNATURE if self.fit.is_clear else SIGNATURE_AFTER_A_GAP)

    def comes_back_as(self, later: "Track", distance: float, *, after_a_cut: bool) -> bool:
        """distance: between the signatures. after_a_cut: the later face took another's place from frame to frame."""
        if after_a_cut:
            return distance <= self._widened(SAME_SIGNATURE)
        return distance <= self._widened(SIGNATURE_AFTER_A_GAP) or self.looks_unchanged(later.fit)

    def could_reach(self, later: "Track") -> bool:
        reach = REACH[0] + REACH[1] * (later.stamp - self.stamp)
        return self.box.overlaps(later.box, reach) and 0.5 < later.box.size / self.box.size < 2

    def sizes_from(self, later: "Track") -> float:
        return math.dist(self.box[:2], later.box[:2]) / self.box.size

    def _widened(self, limit: float) -> float:
        return limit * float(np.interp(self.box.size, SMALL_BOX_PIXELS[::-1], (1 + SMALL_ALLOWANCE, 1)))
