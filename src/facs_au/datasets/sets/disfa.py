"""DISFA: a video per person, with every frame graded for twelve AUs."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from facs_au.aus import AUS, MAX_INTENSITY
from facs_au.datasets.labelled import Recording
from facs_au.datasets.labels import Coding, Labels
from facs_au.datasets.labels.timing import Axis
from facs_au.datasets.sets.folders import matching, read_numbers
from facs_au.datasets.sets.recordings import from_sequence
from facs_au.errors import InputError

NAME = "DISFA"
ACTIVE_FROM = 2.0


def load(root: Path) -> list[Recording]:
    recordings = []
    for folder in matching(root, "ActionUnit_Labels/SN*/"):
        person = folder.name.upper()
        for video in matching(root, f"Video*_LeftCamera/*{person}_*.avi")[:1]:
            recordings.append(replace(from_sequence(NAME, person, video, _labels(folder)), active_from=ACTIVE_FROM))
    return recordings


def _labels(folder: Path) -> Labels:
    tables = {}
    for path in matching(folder, "*_au*.txt"):
        if (match := re.search(r"_au(\d+)$", path.stem.lower())) and int(match[1]) in AUS:
            tables[int(match[1])] = table = read_numbers(path, 2)
            if ((table[:, 1] < 0) | (table[:, 1] > MAX_INTENSITY)).any():
                raise InputError(f"{path} has an intensity that is not from 0 to 5")
    frames = np.unique([frame for table in tables.values() for frame in table[:, 0]])
    if not len(frames):
        raise InputError(f"{folder} holds no labels, such as {folder.name}_au12.txt")
    coding = Coding.blank(len(frames))
    for au, table in tables.items():
        coding.intensity[np.searchsorted(frames, table[:, 0]), AUS.index(au)] = table[:, 1]
    return Labels(str(folder), Axis.FRAME, frames, coding)
