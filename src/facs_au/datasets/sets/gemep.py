"""GEMEP-FERA 2011: videos with the presence of twelve AUs in every frame."""

from pathlib import Path

import numpy as np

from facs_au.aus import ACTION_UNITS
from facs_au.datasets.labelled import Recording
from facs_au.datasets.labels import Coding, Labels
from facs_au.datasets.labels.timing import Axis
from facs_au.datasets.sets.folders import matching, only, people_of, read_numbers
from facs_au.datasets.sets.recordings import from_sequence
from facs_au.errors import InputError

NAME = "GEMEP-FERA"
CODED = (1, 2, 4, 6, 7, 10, 12, 15, 17, 18, 25, 26)


def load(root: Path) -> list[Recording]:
    folders = [folder for folder in matching(root, "train_*/") if folder.is_dir()]
    people = people_of(root, [folder.name for folder in folders])
    return [
        from_sequence(NAME, person, only(folder, "*.avi"), _labels(only(folder, "*-au.dat")))
        for folder, person in zip(folders, people, strict=True)
    ]


def _labels(path: Path) -> Labels:
    table = read_numbers(path)
    if table.shape[1] <= max(CODED):
        raise InputError(f"{path} has {table.shape[1]} columns; it needs one per AU up to {max(CODED)}, then speech")
    coding, speaking = Coding.blank(len(table)), table[:, -1] > 0
    for index, unit in enumerate(ACTION_UNITS):
        if unit.number in CODED:
            uncoded = speaking & (unit.region == "mouth")
            coding.presence[:, index] = np.where(uncoded, np.nan, table[:, unit.number - 1] > 0)
    return Labels(str(path), Axis.FRAME, np.arange(1.0, len(table) + 1), coding)
