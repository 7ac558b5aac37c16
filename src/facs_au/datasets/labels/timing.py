"""Labels as they were written, and laid on a recording's frames."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import numpy as np

from facs_au.aus import AUS
from facs_au.datasets.labels.codes import person_key
from facs_au.errors import InputError

UNIX_TIME_FROM = 1e8  # seconds; no recording is three years long
SLACK_S = 1e-4  # for times that were rounded
LONE_FRAME_S = 1 / 30


class Axis(Enum):
    FRAME = "frames"  # from 1
    ELAPSED = "seconds"  # since the first frame
    STAMP = "stamps"  # the recording's own clock


class Coding(NamedTuple):
    """(n, len(AUS)) arrays, NaN where not coded."""

    intensity: np.ndarray  # 0 to 5, or `UNGRADED`
    presence: np.ndarray  # 0 or 1, where it is coded apart from the intensity

    @classmethod
    def blank(cls, count: int) -> "Coding":
        return cls(*np.full((2, count, len(AUS)), np.nan, np.float32))

    @property
    def graded(self) -> np.ndarray:
        return np.where(np.isinf(self.intensity), np.nan, self.intensity)

    @property
    def coded(self) -> np.ndarray:
        """(n,) whether any AU is."""
        return ~(np.isnan(self.intensity) & np.isnan(self.presence)).all(axis=1)

    def active(self, from_grade: float) -> np.ndarray:
        by_grade = np.where(np.isnan(self.intensity), np.nan, self.intensity >= from_grade)
        return np.where(np.isnan(self.presence), by_grade, self.presence)


class Aligned(NamedTuple):
    coding: Coding  # per frame
    person: np.ndarray  # (frames,) empty where the labels name nobody
    unplaced: int  # rows that no frame answers to


@dataclass(frozen=True)
class Labels:
    """n rows, each for a moment or, with `end`, for a span. A span of frames includes its end; one of time does not."""

    origin: str
    axis: Axis
    start: np.ndarray
    coding: Coding
    end: np.ndarray | None = None
    person: list[str] = field(default_factory=list)  # per row, if named
    lines: list[int] = field(default_factory=list)  # per row, if from a file
    otherwise: Coding = field(default_factory=lambda: Coding.blank(1))  # of the frames outside an AU's rows
    names_recording: bool = False  # the rows were chosen by the recording's name

    def align(self, stamps: np.ndarray) -> Aligned:
        """stamps: of every frame of the recording, in order."""
        coding = Coding.blank(len(stamps))
        person, unplaced = np.full(len(stamps), "", object), 0
        places = self._places(stamps)
        order = np.argsort(places, kind="stable")
        for row, (first, stop) in enumerate(zip(*self._ranges(places[order]), strict=True)):
            frames = order[first:stop]
            unplaced += not len(frames)
            person[frames] = self.person[row] if self.person else ""
            for merged, values in zip(coding, self.coding, strict=True):
                merged[frames] = self._merge(merged[frames], values[row], row)
        if unplaced == len(self.start):
            last = (self.start if self.end is None else self.end).max()
            raise InputError(
                f"no label of {self.origin} falls on a frame: its {self.axis.value} run from {self.start.min():.10g} "
                f"to {last:.10g}, and the recording's from {places.min():.10g} to {places.max():.10g}"
            )
        names = list(filter(None, self.person))  # a spreadsheet's merged cells save a name in their first row alone
        if len(set(map(person_key, names))) == 1:
            person[:] = names[0]
        return Aligned(Coding(*map(np.fmax, coding, self.otherwise)), person, unplaced)

    def _places(self, stamps: np.ndarray) -> np.ndarray:
        if self.axis is Axis.FRAME:
            return np.arange(1.0, len(stamps) + 1)
        return stamps if self.axis is Axis.STAMP or self.start.min() >= UNIX_TIME_FROM else stamps - stamps[0]

    def _ranges(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's slice of the sorted places."""
        if self.end is not None:
            end = self.end + (self.axis is Axis.FRAME)
            return np.searchsorted(places, self.start - SLACK_S), np.searchsorted(places, end - SLACK_S)
        nearest = np.searchsorted((places[1:] + places[:-1]) / 2, self.start)
        distance = np.abs(places[nearest] - self.start)
        period = np.median(np.diff(places)) if len(places) > 1 else LONE_FRAME_S
        # Of labels that come faster than the frames, each frame takes its nearest.
        least = np.full(len(places), np.inf)
        np.minimum.at(least, nearest, distance)
        return nearest, nearest + ((distance <= period / 2 + SLACK_S) & (distance == least[nearest]))

    def _merge(self, before: np.ndarray, values: np.ndarray, row: int) -> np.ndarray:
        """Where spans overlap, the stronger counts; one moment cannot be coded in two ways."""
        if self.end is None and (before != values)[~np.isnan(before + values)].any():
            place = f"line {self.lines[row]}" if self.lines else f"message {row + 1}"
            raise InputError(f"{self.origin}, {place}, codes a frame again and differently; keep one coder's labels")
        return np.fmax(before, values)
