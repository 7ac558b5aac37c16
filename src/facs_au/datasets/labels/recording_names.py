"""Picks one recording's rows from a table of labels that covers several."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PureWindowsPath

import numpy as np

from facs_au.common.notices import log
from facs_au.datasets.labels.codes import person_key
from facs_au.errors import InputError
from facs_au.sources.kinds import is_image
from facs_au.sources.table import Table, is_empty

_CLEAR = {"video", "videoname", "file", "filename", "filepath", "recording", "clip", "bag", "path", "movie", "media"}
_VAGUE = {"input", "source", "take", "session", "trial", "sequence", "name"}  # these count only if a cell fits
_FILLERS = {"name", "id", "no", "nr", "number"}
_LISTED = 5


def recording_columns(table: Table) -> list[int]:
    """Those that may say which recording a row belongs to."""
    words = [set(name.split("_")) for name in table.names]
    return [column for column, own in enumerate(words) if own <= _CLEAR | _VAGUE | _FILLERS and own & (_CLEAR | _VAGUE)]


def rows_of(recording: Path, table: Table, cells: dict[int, list[str]]) -> np.ndarray | None:
    """A mask of the recording's rows, or None if the table does not say. cells: of the `recording_columns`."""
    names = {column: _names(each, recording) for column, each in cells.items()}
    for each in names.values():
        likeness = {name: _likeness(name, recording) for name in set(each)}
        if (best := max(likeness.values())) > (0, False):
            chosen = [name for name, own in likeness.items() if own == best]
            if len({PureWindowsPath(name).parent for name in chosen}) > 1:
                raise InputError(f"{table.origin} has several recordings that could be {recording}: {_listed(chosen)}")
            if others := [name for name in likeness if name not in chosen]:
                log.warning("%s: for %s, passing over the rows of %s", table.origin, recording.name, _listed(others))
            return np.isin(each, chosen)
    for column, each in names.items():
        others = sorted(set(each) - {""})
        if others and _CLEAR.intersection(table.names[column].split("_")):
            problem = f"{table.origin} has no row for {recording.name}: its column {table.titles[column]} names"
            if len(others) > 1 or PureWindowsPath(others[0]).suffix:
                raise InputError(f"{problem} {_listed(others)}; correct that column, or remove it")
            log.warning("%s only %s, which is taken to be this recording", problem, others[0])
    return None


def _names(cells: Sequence[str], recording: Path) -> list[str]:
    """A frame's image stands for its folder. Merged cells are saved in their first row alone, so a name holds on."""
    names = ["" if is_empty(cell) else person_key(cell).replace("\\", "/") for cell in cells]
    if not is_image(recording):
        names = [name.rpartition("/")[0] if is_image(Path(name)) else name for name in names]
    for row in range(1, len(names)):
        names[row] = names[row] or names[row - 1]
    return names


def _likeness(name: str, recording: Path) -> tuple[int, bool]:
    """How many parts of the two paths agree from the end, the suffix aside; and whether the suffix does too."""
    given, own = PureWindowsPath(name), PureWindowsPath(person_key(str(recording.absolute())))
    exact = given.name in (own.name, own.stem)
    numbered = given.suffix[1:].strip("0").isdecimal()  # take.2 is another recording, but 7.0 is pandas' 7
    if not name or not (exact or (given.stem in (own.stem, own.name) and not numbered)):
        return 0, False
    agree = map(str.__eq__, reversed(given.parent.parts), reversed(own.parent.parts))
    return 1 + sum(takewhile(bool, agree)), exact


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name or "no name" for name in sorted(names)[:_LISTED]) + (", …" if len(names) > _LISTED else "")
