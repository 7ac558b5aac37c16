"""One recording's labels and each tool's answers, frame by frame."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facs_au.analyzer import Face
from facs_au.aus import AUS
from facs_au.common.notices import legible, log
from facs_au.datasets.labels import Coding, Labels
from facs_au.datasets.labels.codes import by_au
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.model import ModelInfo
from facs_au.sources.source import Reading, Unreadable

OURS, OTHER = "facs_au", "OpenFace"


class Answers(NamedTuple):
    """A tool's (frames, len(AUS)) outputs for the largest face; NaN where it gave none."""

    intensity: np.ndarray
    active: np.ndarray
    score: np.ndarray  # ranks the frames for the AUC
    grades: np.ndarray  # (len(AUS),) whether the tool has an intensity for the AU at all
    detects: np.ndarray  # (len(AUS),) likewise

    @property
    def found(self) -> np.ndarray:
        """(frames,) whether it saw a face."""
        return Coding(self.intensity, self.active).coded


@dataclass(frozen=True)
class Trial:
    name: str
    model: ModelInfo
    stamps: np.ndarray
    person: np.ndarray  # (frames,) names
    labels: Coding
    unplaced: int  # labels that fall on no frame
    answers: Mapping[str, Answers]  # by tool
    latency_s: np.ndarray  # of each frame that could be read


class AnswerLog:
    """Takes our results as they come. aus: those that the model knows."""

    def __init__(self, aus: Sequence[int], model: ModelInfo) -> None:
        self._known, self._model = np.isin(AUS, aus), model
        self._stamps: list[float] = []
        self._rows: list[np.ndarray] = []
        self._latencies: list[float] = []

    def record(self, readings: Iterable[Reading], process: Callable[[Frame], tuple[list[Face], float]]) -> None:
        """process: gives a frame's faces, largest first, and the seconds that they took."""
        for reading in readings:
            faces: list[Face] = []
            if isinstance(reading, Unreadable):
                log.warning("a frame counts as one without a face: %s", reading.reason)
            else:
                faces, latency_s = process(reading)
                self._latencies.append(latency_s)
            fields = (faces[0].intensity, faces[0].active, faces[0].probability) if faces else ({}, {}, {})
            self._stamps.append(reading.stamp)
            self._rows.append(np.array([by_au(values) for values in fields]))

    def trial(self, name: str, labels: Labels, *, person: str | None = None, other: Labels | None = None) -> Trial:
        """person: in place of what the labels say. Where neither names one, the recording is a person of its own."""
        if not self._stamps:
            raise InputError(f"there are no frames in {name}")
        stamps, (intensity, active, score) = np.array(self._stamps), np.stack(self._rows, axis=1)
        answers = {OURS: Answers(intensity, active, score, self._known, self._known)}
        if other:
            answers[OTHER] = _answers_of(other, stamps)
        coding, named, unplaced = labels.align(stamps)
        name, person = legible(name), legible(person or "")
        people = np.array([person or each or name for each in named])
        return Trial(name, self._model, stamps, people, coding, unplaced, answers, np.array(self._latencies))


def _answers_of(table: Labels, stamps: np.ndarray) -> Answers:
    """OpenFace has no probabilities, so its intensity ranks the frames."""
    coding = table.align(stamps).coding
    grades, detects = (~np.isnan(values).all(axis=0) for values in table.coding)
    score = np.where(grades, coding.graded, coding.presence)
    return Answers(coding.graded, coding.presence, score, grades, detects)
