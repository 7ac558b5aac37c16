"""A recording in one row for each face: its time in view, and how much, how long and how often each AU showed."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from facs_au.analyzer import Face
from facs_au.aus import AUS

_PER_AU = {"mean": "%.4f", "share_active": "%.4f", "episodes": "%.0f"}
_FORMATS = {
    "face_id": "%.0f",
    "frames": "%.0f",
    "time_in_view": "%.3f",
    **{f"{name}_au{au:02}": form for name, form in _PER_AU.items() for au in AUS},
}
SUMMARY_COLUMNS = tuple(_FORMATS)


class _Tally:
    def __init__(self) -> None:
        self.frames = self.steps = 0  # a step leads from one frame to the next, with the face in both
        self.steps_s = 0.0
        self.measured, self.total, self.active, self.episodes = np.zeros((4, len(AUS)))
        self.was_active = np.zeros(len(AUS), bool)

    def add(self, face: Face) -> None:
        intensity = np.array([face.intensity.get(au, math.nan) for au in AUS])
        measured, active = ~np.isnan(intensity), np.array([face.active.get(au, False) for au in AUS])
        self.frames += 1
        self.measured += measured
        self.total += np.nan_to_num(intensity)
        self.active += active
        self.episodes += active & ~self.was_active
        self.was_active = np.where(measured, active, self.was_active)  # what is hidden is not known to have ended


class RecordingSummary:
    """stills: the images are unrelated, so there are no times and no episodes."""

    def __init__(self, *, stills: bool = False) -> None:
        self._stills = stills
        self._tallies: defaultdict[int, _Tally] = defaultdict(_Tally)
        self._stamp, self._step_s = math.nan, math.nan
        self._in_view: set[int] = set()

    def add(self, stamp: float, faces: Sequence[Face]) -> None:
        """Call it for every frame, with or without faces."""
        step_s = stamp - self._stamp
        self._step_s = step_s if step_s > 0 else self._step_s
        for face in faces:
            tally = self._tallies[face.id]
            tally.add(face)
            if face.id in self._in_view and step_s > 0:
                tally.steps, tally.steps_s = tally.steps + 1, tally.steps_s + step_s
        self._stamp, self._in_view = stamp, {face.id for face in faces}

    def rows(self) -> list[list[str]]:
        """The cells of `SUMMARY_COLUMNS`, empty where unknown. A recording without a face has one row of 0 frames."""
        return [self._row(*each) for each in sorted(self._tallies.items())] or [self._row(math.nan, _Tally())]

    def _row(self, face_id: float, tally: _Tally) -> list[str]:
        seconds = tally.frames and tally.frames * (tally.steps_s / tally.steps if tally.steps else self._step_s)
        measured = np.where(tally.measured > 0, tally.measured, np.nan)
        episodes = np.where((tally.measured > 0) & (not self._stills), tally.episodes, np.nan)
        counts = face_id, tally.frames, math.nan if self._stills else seconds
        values = (*counts, *tally.total / measured, *tally.active / measured, *episodes)
        return [
            "" if math.isnan(value) else form % value for form, value in zip(_FORMATS.values(), values, strict=True)
        ]
