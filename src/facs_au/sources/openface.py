"""OpenFace's CSV as frames that bring their own landmarks."""

import math
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.results import Landmarks
from facs_au.sources.foreign import foreign_face, landmarks_only
from facs_au.sources.source import Source
from facs_au.sources.table import MAX_LINE, Header, Row, Table, is_empty, number, open_table, whole

UNTIMED_FRAME_S = 1 / 30  # OpenFace gives the images of a folder no times
MAX_GAP = 1_000_000  # frames without a row
POLL_S = 0.01
_HEADER = Header(lambda names: "x_67" in names, "OpenFace's landmarks; run it with -2Dfp -3Dfp -pose")
# Pixels and millimetres differ by the letter's case alone, so columns are found by their titles.
_NEEDED = {
    "-2Dfp": [f"{axis}_{point}" for axis in "xy" for point in range(68)],
    "-3Dfp": [f"{axis}_{point}" for axis in "XYZ" for point in range(68)],
    "-pose": [f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"],
}
_GAZES = [f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"]


class _FrameRows(NamedTuple):
    frame: int
    stamp: float


class Following(NamedTuple):
    """Read a file as it grows, until `stop()` is true or the file is replaced or emptied."""

    stop: Callable[[], bool]
    skip_old: bool  # begin at its present end

    def lines(self, file: TextIO) -> Iterator[str]:
        """The header, then whole lines as they are added, with an empty one at each pause."""
        line, has_header, skipping = "", False, False
        while not self.stop():
            line += file.readline(MAX_LINE)
            if line.endswith("\n") or len(line) >= MAX_LINE:
                if not skipping:
                    yield line
                line, skipping, has_header = "", skipping if has_header else self.skip_old, True
                continue
            state = os.fstat(file.fileno())
            if not state.st_nlink or state.st_size < os.lseek(file.fileno(), 0, os.SEEK_CUR):
                return
            if has_header:
                skipping = False
                yield "\n"
            time.sleep(POLL_S)


def open_openface(path: Path, following: Following | None = None) -> Source:
    with ExitStack() as opened:
        table, live = (
            opened.enter_context(open_table(path, _HEADER, following.lines if following else None)),
            bool(following),
        )
        return Source(_frames(table, _FaceColumns(table), live=live), live=live, release=opened.pop_all().close)


class _FaceColumns:
    def __init__(self, table: Table) -> None:
        self._table = table
        places = {title: column for column, title in enumerate(table.titles)}
        if missing := [flag for flag, titles in _NEEDED.items() if not places.keys() >= set(titles)]:
            raise InputError(f"{table.origin} lacks the columns that OpenFace writes with {' '.join(missing)}")
        gazes = _GAZES if places.keys() >= set(_GAZES) else []
        self._columns = [places[title] for titles in (*_NEEDED.values(), gazes) for title in titles]
        self._success, self._confidence = table.find(["success"]), table.find(["confidence"])

    def __call__(self, row: Row) -> Landmarks | None:
        table = self._table
        if self._success is not None and not table.read(row, self._success, number):
            return None
        confidence = 1.0 if self._confidence is None else table.read(row, self._confidence, number)
        values = np.array([table.read(row, column, _coordinate) for column in self._columns])
        pixels, points, position, angles, gazes = np.split(values, np.cumsum([2 * 68, 3 * 68, 3, 3]))
        gaze = gazes.reshape(-1, 3).sum(axis=0)
        return foreign_face(points.reshape(3, 68).T, pixels.reshape(2, 68).T, position, angles, gaze, confidence)


def _coordinate(text: str) -> float:
    """A fit that has diverged is written as nan, -nan or inf. An empty cell is a row that was cut off."""
    return math.nan if text and (is_empty(text.lstrip("-")) or "inf" in text) else number(text)


def _frames(table: Table, face_of: _FaceColumns, *, live: bool) -> Generator[Frame, None, None]:
    """OpenFace's tracker of several faces writes no row for a frame without one, so a file's are put back."""
    last, stamp = None, 0.0
    for now, faces in _moments(table, face_of, table.rows(blanks=live)):
        before = last or _FrameRows(1, 0.0)
        steps = max(now.frame - before.frame, last is not None)
        if steps > MAX_GAP and not live:
            raise InputError(f"{table.origin} jumps to frame {now.frame}; the limit is {MAX_GAP} frames without a row")
        gap_s = now.stamp - before.stamp if now.stamp > before.stamp else steps * UNTIMED_FRAME_S
        for step in () if live else range(last is not None, steps):
            yield landmarks_only([], stamp + gap_s * step / steps)
        last, stamp = now, stamp + gap_s
        yield landmarks_only(faces, stamp)


def _moments(table: Table, face_of: _FaceColumns, rows: Iterable[Row]) -> Iterator[tuple[_FrameRows, list[Landmarks]]]:
    """Rows gathered by frame. An empty row ends one at once. The CSV of a single image has neither frame nor time."""
    frame, stamp = table.find(["frame"]), table.find(["timestamp"])
    held: _FrameRows | None = None
    faces: list[Landmarks] = []
    for row in rows:
        now = None
        if any(row.cells):
            now = _FrameRows(
                1 if frame is None else table.read(row, frame, whole),
                0.0 if stamp is None else table.read(row, stamp, table.decimal),
            )
        if held is not None and now != held:
            yield held, faces
            faces = []
        held = now
        if now is not None and (face := face_of(row)):
            faces.append(face)
    if held is not None:
        yield held, faces
