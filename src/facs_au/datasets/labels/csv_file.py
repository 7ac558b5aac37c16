"""Labels from a CSV: a row per frame or per span with a column per AU, or a row per event."""

import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facs_au.aus import AUS
from facs_au.common.notices import log
from facs_au.datasets.labels.codes import UNGRADED, au_column, by_au, facs_codes, grade, presence
from facs_au.datasets.labels.recording_names import recording_columns, rows_of
from facs_au.datasets.labels.timing import Axis, Coding, Labels
from facs_au.errors import InputError
from facs_au.sources.table import Header, Row, Table, is_empty, number, open_table, whole

PERSON = ("person", "subject", "participant", "person_id", "subject_id", "participant_id")
_CODES, _GRADE = ("au", "aus", "action_unit", "code", "facs"), ("intensity", "grade", "level")
_STARTS, _ENDS = {"start", "begin", "onset", "from", "first"}, {"end", "stop", "offset", "to", "last"}
_PER_SECOND = {"ms": 1e3, "msec": 1e3, "millis": 1e3, "milliseconds": 1e3, "ns": 1e9, "nsec": 1e9}
_FRAME_WORDS = {"frame", "frames", "number", "no", "nr", "num", "index", "idx", "id"}
_TIME_WORDS = {"time", "timestamp", "stamp", "t", "s", "sec", "secs", "seconds", "hh", "mm", "ss", *_PER_SECOND}
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")


class _When(NamedTuple):
    """A column that says when."""

    column: int
    edge: str  # "start", "end", or "" for a moment
    axis: Axis
    per_second: float = 1.0


def _when(column: int, name: str) -> _When | None:
    words = set(name.split("_"))
    edge = "start" if words & _STARTS else "end" if words & _ENDS else ""
    words -= _STARTS | _ENDS | {"in"}
    if words & {"frame", "frames"} and words <= _FRAME_WORDS:
        return _When(column, edge, Axis.FRAME)
    if not (words or edge) or not words <= _TIME_WORDS:
        return None
    units = [] if "ss" in words else [_PER_SECOND[word] for word in words & set(_PER_SECOND)]
    return _When(column, edge, Axis.STAMP if name == "stamp" else Axis.ELAPSED, max(units, default=1.0))


def _timing(names: Sequence[str]) -> list[_When]:
    """A span's two columns, else a moment's one, else none. Frames win over times."""
    found = [when for when in map(_when, range(len(names)), names) if when]
    found.sort(key=lambda when: when.axis is not Axis.FRAME)
    starts, ends, moments = ([when for when in found if when.edge == edge] for edge in ("start", "end", ""))
    spans = [[start, end] for start in starts for end in ends if start.axis is end.axis]
    return spans[0] if spans else moments[:1]


def _is_header(names: Sequence[str]) -> bool:
    edges = len(_timing(names))
    return edges > 0 if any(map(au_column, names)) else edges == 2 and not set(names).isdisjoint(_CODES)


_HEADER = Header(_is_header, "columns for AUs (such as AU12) and for frame, time, or start and end")


class AUColumns:
    """Reads the columns of a table that are named for our AUs."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns: dict[tuple[bool, int], int] = {}
        passed_over = []
        for column, name in enumerate(table.names):
            named = au_column(name)
            if named and named.au in AUS:
                if (other := self._columns.setdefault((named.presence, AUS.index(named.au)), column)) != column:
                    both = f"{table.titles[other]} and {table.titles[column]}"
                    raise InputError(f"{table.origin} has two columns for AU{named.au}: {both}")
            elif re.match(r"au_?\d", name):
                passed_over.append(table.titles[column])
        if passed_over:
            log.warning("%s: not among the AUs that are measured: %s", table.origin, ", ".join(passed_over))

    def __bool__(self) -> bool:
        return bool(self._columns)

    def __call__(self, row: Row) -> np.ndarray:
        """(2, len(AUS)) as the fields of `Coding`."""
        values = np.full((2, len(AUS)), np.nan, np.float32)
        for (is_presence, index), column in self._columns.items():
            values[int(is_presence), index] = self._table.read(row, column, presence if is_presence else grade)
        return values


def read_csv(path: Path, recording: Path | None = None) -> Labels:
    """recording: whose rows to take, if the file has a column that names recordings."""
    with open_table(path, _HEADER) as table:
        timing, columns = _timing(table.names), AUColumns(table)
        code, success = table.find(_CODES), table.find(["success"])
        read = columns if columns or code is None else _events(table, code)
        names: dict[int, list[str]] = {column: [] for column in recording_columns(table)}
        lines, people, values, times = [], [], [], []
        for row in table.rows():
            values.append(read(row))
            if success is not None and table.read(row, success, presence) == 0:
                values[-1][:] = np.nan
            blank = np.isnan(values[-1]).all()
            time = [math.nan if blank else table.read(row, when.column, _time_parser(table, when)) for when in timing]
            if time[-1] < time[0]:
                raise InputError(f"{path}, line {row.line}, ends before it starts")
            lines.append(row.line)
            people.append(table.cell(row, PERSON))
            times.append(time)
            for column, cells in names.items():
                cells.append(row.cells[column])
    edges = np.reshape(times, (-1, len(timing))).astype(float)
    own = rows_of(recording, table, names) if recording and lines else None
    rows = np.flatnonzero(~np.isnan(edges[:, 0]) & (True if own is None else own))
    if not len(rows):
        raise InputError(
            f"{path} codes none of the AUs that are measured" + ("" if own is None else f" in {recording}")
        )
    if table.find(["face_id"]) is not None:  # a frame's first face is its largest
        rows = rows[np.r_[True, np.diff(edges[rows], axis=0).any(axis=1)]]
    # How frames are counted, and which AUs the coders looked for, holds for the whole file.
    if timing[0].axis is Axis.FRAME and np.nanmin(edges) == 0:
        log.warning("%s has a frame 0, so its frames are counted from 0 and not from 1", path)
        edges += 1
    (intensity, present), otherwise = np.stack(values, axis=1), Coding.blank(1)
    if read is not columns:  # a list of events says when an AU is present, and so when it is not
        otherwise.intensity[:, ~np.isnan(intensity).all(axis=0)] = 0
    elif set(np.unique(intensity[~np.isnan(intensity)])) == {0, 1}:
        log.warning("%s has only 0 and 1, taken as intensities; if they mean presence, name the columns AU12_c", path)
    coding, end = Coding(intensity[rows], present[rows]), edges[rows, 1] if len(timing) == 2 else None
    people, lines = [people[row] for row in rows], [lines[row] for row in rows]
    return Labels(str(path), timing[0].axis, edges[rows, 0], coding, end, people, lines, otherwise, own is not None)


def _events(table: Table, code: int) -> Callable[[Row], np.ndarray]:
    level = table.find(_GRADE)

    def read(row: Row) -> np.ndarray:
        codes = {} if is_empty(row.cells[code]) else table.read(row, code, facs_codes)
        given = math.nan if level is None else table.read(row, level, grade)
        grades = {au: given if own == UNGRADED and not math.isnan(given) else own for au, own in codes.items()}
        return np.stack([by_au(grades), by_au({})])

    return read


def _time_parser(table: Table, when: _When) -> Callable[[str], float]:
    def seconds(text: str) -> float:
        if clock := _CLOCK.fullmatch(text):
            return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + number(clock[3])
        return table.decimal(text) / when.per_second

    return whole if when.axis is Axis.FRAME else seconds
