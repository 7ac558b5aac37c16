"""Finding and reading a data set's files."""

from pathlib import Path

import numpy as np
from natsort import natsorted

from facs_au.common.notices import log
from facs_au.datasets.labels.codes import person_key
from facs_au.datasets.labels.csv_file import PERSON
from facs_au.errors import InputError, trying_to
from facs_au.sources.table import Header, open_table

MAX_LABEL_BYTES = 1 << 28
PEOPLE = "people.csv"
_PEOPLE_HEADER = Header(lambda names: "recording" in names and set(PERSON) & set(names), "recording and person")


def matching(folder: Path, pattern: str) -> list[Path]:
    """A glob that ignores case and hidden files, in natural order."""
    blind = "".join(f"[{letter.lower()}{letter.upper()}]" if letter.isalpha() else letter for letter in pattern)
    return natsorted((path for path in folder.glob(blind) if path.name[0] != "."), key=lambda path: str(path).lower())


def only(folder: Path, pattern: str) -> Path:
    found = matching(folder, pattern)
    if len(found) != 1:
        raise InputError(f"{folder} should hold one {pattern}, and holds {len(found)}")
    return found[0]


def read_bytes(path: Path) -> bytes:
    with trying_to(f"read {path}"):
        if path.stat().st_size > MAX_LABEL_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_LABEL_BYTES >> 20} MB")
        return path.read_bytes()


def read_lines(path: Path) -> list[str]:
    return read_bytes(path).decode("utf-8-sig", "replace").splitlines()


def read_numbers(path: Path, columns: int | None = None) -> np.ndarray:
    """(lines, columns) of a file of numbers that spaces or commas part."""
    lines = [line.replace(",", " ") for line in read_lines(path) if line.strip()]
    try:
        numbers = np.loadtxt(lines, ndmin=2) if lines else np.empty((0, columns or 0))
    except ValueError as error:
        raise InputError(f"{path} is not a table of numbers: {str(error).partition(';')[0]}") from error
    if (columns and numbers.shape[1] != columns) or not np.isfinite(numbers).all():
        raise InputError(f"{path} should have {columns or 'only'} finite numbers on each line")
    return numbers


def people_of(root: Path, recordings: list[str]) -> list[str]:
    """Who is in each recording, for a set whose layout does not say: from `PEOPLE` beside its folders."""
    if not (found := matching(root, PEOPLE)):
        log.warning(
            "%s has no %s with the columns recording and person, so each recording counts as another person, "
            "and splits by person may leak",
            root,
            PEOPLE,
        )
        return recordings
    with open_table(found[0], _PEOPLE_HEADER) as table:
        people = {table.cell(row, ["recording"]).lower(): person_key(table.cell(row, PERSON)) for row in table.rows()}
    if missing := [each for each in recordings if not people.get(each.lower())]:
        raise InputError(f"{found[0]} names no person for {missing[0]}")
    return [people[each.lower()] for each in recordings]
