"""Everyday photographs with our model-made labels. data/wild/GUIDE.md defines the labels."""

import csv
from pathlib import Path
from typing import NamedTuple

from facs_au.datasets.labelled import is_held_out
from facs_au.errors import InputError


class PhotoLabels(NamedTuple):
    file: str
    gender: str
    race: str
    eyes: str  # open, down, shut, wink, hidden or unsure
    mouth: str  # seen or hidden
    clear: frozenset[int]
    strong: frozenset[int]
    unsure: frozenset[int]

    @property
    def held_out(self) -> bool:
        """Whether this training photograph only serves to choose thresholds, and so is no texture either."""
        return is_held_out(self.file)


def read_photo_labels(path: Path) -> list[PhotoLabels]:
    try:
        return [
            PhotoLabels._make(
                [row[name] for name in PhotoLabels._fields[:5]]
                + [frozenset(map(int, row[name].split())) for name in PhotoLabels._fields[5:]]
            )
            for row in csv.DictReader(path.read_text("utf-8-sig").splitlines())
        ]
    except OSError as error:
        raise InputError(f"cannot read the labels {path}: {error.strerror}") from error
    except (AttributeError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not laid out as data/wild/train.csv ({error!r})") from error


def neutral_photographs(folder: Path, labels: Path) -> list[Path]:
    """Those with open eyes and shut lips that show no clear AU."""
    return [
        folder / photo.file
        for photo in read_photo_labels(labels)
        if (photo.eyes, photo.mouth) == ("open", "seen")
        and not (photo.held_out or photo.clear or photo.strong or photo.unsure & {12, 25, 26})
    ]


def holds_photo_labels(path: Path) -> bool:
    """Whether this is a file of such labels, rather than a manifest."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return b"clear,strong,unsure" in file.readline(1000)
