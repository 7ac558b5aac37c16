"""CSV files as people save them: any usual separator, title rows above the header, decimal commas."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO, TypeVar

from facs_au.errors import InputError, trying_to

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 50
MAX_LINE = 1 << 20  # characters
_EMPTY = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", ".", "na", "n/a", "#n/a", "nan", "none", "null"}
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")  # 1,200.5 or 1.200,5 or 1 200,5
Value = TypeVar("Value")


class Header(NamedTuple):
    """How a kind of table is recognised among title rows."""

    fits: Callable[[Sequence[str]], object]  # given a line's cells as `column_name`s
    needs: str  # the same in words


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, one per column


def column_name(text: str) -> str:
    """ "Start time (s)" -> "start_time_s"."""
    return "_".join(re.findall(r"[^\W_]+", text.casefold()))


def is_empty(text: str) -> bool:
    return text.casefold() in _EMPTY


class Table:
    """Read once, row by row. titles: the header's cells as written. names: as `column_name`s."""

    def __init__(self, origin: str | Path, lines: Iterable[str], header: Header) -> None:
        self.origin, lines = origin, iter(lines)
        for self._header_line, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
            for self._separator in SEPARATORS:
                self.titles = [cell.strip() for cell in next(self._split([line]), [])]
                self.names = [column_name(title) for title in self.titles]
                if header.fits(self.names):
                    self._lines = lines
                    return
        raise InputError(f"{origin} has no header with {header.needs}, or is not a CSV saved as UTF-8")

    def _split(self, lines: Iterable[str], before: int = 0) -> Iterator[list[str]]:
        self._reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=bool(before))
        try:
            yield from self._reader
        except csv.Error as error:
            raise InputError(f"{self.origin}, line {before + self._reader.line_num}, is not CSV: {error}") from error

    def find(self, names: Iterable[str]) -> int | None:
        """The column with the first of these names that there is."""
        name = next((name for name in names if name in self.names), None)
        return None if name is None else self.names.index(name)

    def cell(self, row: Row, names: Iterable[str]) -> str:
        """Empty if there is no such column."""
        return "" if (column := self.find(names)) is None else row.cells[column]

    def rows(self, *, blanks: bool = False) -> Iterator[Row]:
        """Without repeats of the header and comment lines. blanks: with the empty rows."""
        width = len(self.names)
        for cells in self._split(self._lines, self._header_line):
            cells, line = [cell.strip() for cell in cells], self._header_line + self._reader.line_num
            if cells == self.titles or (cells and cells[0].startswith("# ")) or not (blanks or any(cells)):
                continue
            if any(cells[width:]):
                raise InputError(f"{self.origin}, line {line}, has more cells than the header's {width}")
            yield Row(line, cells[:width] + [""] * (width - len(cells)))

    def read(self, row: Row, column: int, parse: Callable[[str], Value]) -> Value:
        """`parse` says what is wrong with a cell by raising ValueError; the error that results says where it is."""
        try:
            return parse(row.cells[column])
        except (ValueError, OverflowError) as error:
            place = f"{self.origin}, line {row.line}, column {self.titles[column]}"
            raise InputError(f"{place}: {row.cells[column][:40]!r} {error}") from error

    def decimal(self, text: str) -> float:
        """A number that may run into the thousands."""
        if grouped := _GROUPED.fullmatch(text):
            return number(text.replace(grouped[1], ""))
        if self._separator == "," and "," in text and _MAYBE_THOUSANDS.fullmatch(text):
            raise ValueError("may have a decimal comma or a thousands separator; write it with neither or a point")
        return number(text)


def number(text: str) -> float:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError("is not a number")
    return value


def whole(text: str) -> int:
    value = number(text)
    if _MAYBE_THOUSANDS.fullmatch(text) or not (value.is_integer() and 0 <= value < 1 << 31):
        raise ValueError("is not a whole number from 0 up, without separators")
    return int(value)


@contextmanager
def open_table(
    path: Path, header: Header, lines_of: Callable[[TextIO], Iterable[str]] | None = None
) -> Iterator[Table]:
    """lines_of: takes the place of reading the file to its present end."""
    with trying_to(f"read {path}"):
        file = path.open(encoding="utf-8-sig", errors="backslashreplace", newline="")
    with file:
        lines = lines_of(file) if lines_of else iter(partial(file.readline, MAX_LINE), "")
        yield Table(path, _within_limit(path, lines), header)


def _within_limit(path: Path, lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if len(line) >= MAX_LINE:
            raise InputError(f"{path} has a line longer than the limit of {MAX_LINE} characters")
        yield line
