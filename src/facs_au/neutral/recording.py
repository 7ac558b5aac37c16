"""A recording of a person at rest, and the paper's entropy test of when it is long enough."""

from collections.abc import Iterable

import numpy as np

from facs_au.common.head import distances, head_shape
from facs_au.neutral.profile import MAX_SAMPLES, NeutralProfile
from facs_au.results import DISTANCE_COUNT, Landmarks

BLOCK_FRAMES = 30  # the paper's blocks are 100, for recordings of a minute; a second's suits a person who waits
ENTROPY_TOLERANCE = 0.06  # nats per distance
STEADY_BLOCKS = 2
LONGEST_FRAMES = 1800  # the paper's length; a live capture ends here even if the person never settles
MIN_VARIANCE_M2 = 1e-10
MAX_KEPT = 16 * MAX_SAMPLES


class RestRecording:
    def __init__(self) -> None:
        self.frames = 0
        self.entropies: list[float] = []  # of the recording so far, after each block
        self._mean, self._squares = np.zeros(DISTANCE_COUNT), np.zeros(DISTANCE_COUNT)
        self._kept: list[Landmarks] = []
        self._stride = 1

    def add(self, face: Landmarks) -> None:
        if self.frames % self._stride == 0:
            self._kept.append(face)
        if len(self._kept) > MAX_KEPT:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        self.frames += 1
        values = distances(head_shape(face))
        change = values - self._mean
        self._mean += change / self.frames
        self._squares += change * (values - self._mean)
        if self.frames % BLOCK_FRAMES == 0:
            variances = self._squares / (self.frames - 1) + MIN_VARIANCE_M2
            self.entropies.append(float(np.log(2 * np.pi * np.e * variances).mean() / 2))

    @property
    def settled(self) -> bool:
        """Whether more frames have stopped changing the entropy of the distances' noise."""
        changes = np.abs(np.diff(self.entropies[-1 - STEADY_BLOCKS :]))
        return len(changes) == STEADY_BLOCKS and bool(changes.max() < ENTROPY_TOLERANCE)

    @property
    def complete(self) -> bool:
        return self.settled or self.frames >= LONGEST_FRAMES

    def profile(self) -> NeutralProfile:
        """Frames spread over the more typical half of the recording, which leaves out blinks and twitches."""
        shapes = np.array([head_shape(face) for face in self._kept])
        oddness = np.square(shapes - np.median(shapes, axis=0)).sum((1, 2))
        typical = np.sort(np.argsort(oddness)[: max(MAX_SAMPLES, len(shapes) // 2)])
        chosen = typical[np.linspace(0, len(typical) - 1, min(MAX_SAMPLES, len(typical)), dtype=int)]
        return NeutralProfile(tuple(self._kept[index] for index in chosen), self.frames, self.settled)


def profile_of(faces: Iterable[Landmarks], *, until_settled: bool = False) -> NeutralProfile | None:
    """From one person's resting frames; None if there are none."""
    recording = RestRecording()
    for face in faces:
        recording.add(face)
        if until_settled and recording.complete:
            break
    return recording.profile() if recording.frames else None
