"""A batch's output folder: the CSVs' names, and a note for each recording of what became of it."""

import csv
import hashlib
import os
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import msgspec

from facs_au.common.files import replacing, revision
from facs_au.common.notices import legible
from facs_au.common.overwriting import OutputKind, refuse_other_kind
from facs_au.errors import InputError, trying_to
from facs_au.output.summary import SUMMARY_COLUMNS

MAX_STEM_BYTES = 160  # file systems allow a name 255
SUMMARY = OutputKind("a batch's summary", (), rb"\Ainput,csv,status,face_id,")
INDEX_COLUMNS = ("input", "csv", "status", "frames", "with_face", "unreadable", "problem")


class Status(Enum):
    DONE = "done"
    INCOMPLETE = "incomplete"
    FAILED = "failed"


class Entry(msgspec.Struct, frozen=True):
    """Texts are bytes as the file system has them, since a name need not be valid UTF-8."""

    recording: bytes
    status: Status
    csv: bytes = b""
    frames: int = 0
    with_face: int = 0
    unreadable: int = 0
    problem: bytes = b""
    seal: str = ""  # of what the CSV was made from, and of the CSV itself
    faces: list[list[str]] = []  # its rows of the summary

    @classmethod
    def failure(cls, recording: Path, problem: str) -> "Entry":
        return cls(bytes(recording), Status.FAILED, problem=os.fsencode(problem))

    @property
    def summary(self) -> str:
        recording, name, problem = map(legible, (self.recording, self.csv, self.problem))
        if self.status is Status.FAILED:
            return f"failed: {problem}" if recording in problem else f"failed: {recording}: {problem}"
        if self.status is Status.INCOMPLETE:
            return f"incomplete: {problem}; the first {self.frames} frames are in {name}"
        unreadable = f"; unreadable: {problem}" if problem else ""
        return f"{recording}: a face in {self.with_face} of {self.frames} frames, in {name}{unreadable}"


def _cell(text: bytes, guard: str) -> str:
    """guard: goes before a text that a spreadsheet would take for a formula."""
    return guard * text.lstrip().startswith((b"=", b"+", b"-", b"@")) + legible(text)


@dataclass(frozen=True)
class OutputFolder:
    path: Path

    @classmethod
    def make(cls, path: Path) -> "OutputFolder":
        folder = cls(path.absolute())
        with trying_to(f"make the folder {path}"):
            if folder.index.exists() and not folder._notes.is_dir():
                raise InputError(f"{folder.index} is not from a batch, and would be overwritten; choose another folder")
            refuse_other_kind(folder.summary, SUMMARY)
            folder._notes.mkdir(parents=True, exist_ok=True)
        return folder

    @property
    def index(self) -> Path:
        return self.path / "index.csv"

    @property
    def summary(self) -> Path:
        return self.path / "summary.csv"

    @property
    def _notes(self) -> Path:
        return self.path / ".batch"

    def csv(self, recording: Path, status: Status = Status.DONE) -> Path:
        """The name depends on nothing but the recording's path, so it holds whatever else a batch is given."""
        stem = os.fsencode(recording.stem)[:MAX_STEM_BYTES].decode(errors="ignore")
        return self.path / f"{stem}-{_key(recording)}{'' if status is Status.DONE else '.partial'}.csv"

    def events(self, recording: Path, status: Status = Status.DONE) -> Path:
        return self.csv(recording, status).with_suffix(".events.csv")

    def new_scratch(self, recording: Path) -> Path:
        """Where one attempt writes. A worker that was given up for dead may still be writing its own."""
        return self._notes / f"{_key(recording)}.{uuid.uuid4().hex}.csv"

    def clear_scratch(self, recording: Path) -> None:
        for path in self._notes.glob(f"{_key(recording)}.*.csv"):
            path.unlink(missing_ok=True)

    def seal(self, recording: Path, state: str) -> str:
        """Ties the CSV and its events, as they are now, to the state that they were made from."""
        return revision([self.csv(recording), *filter(Path.exists, [self.events(recording)])], state)

    def is_done(self, recording: Path, state: str) -> bool:
        entry = _read(self._notes / f"{_key(recording)}.json")
        return entry is not None and self.csv(recording).is_file() and entry.seal == self.seal(recording, state)

    def note(self, entry: Entry) -> None:
        with replacing(self._notes / f"{_key(Path(os.fsdecode(entry.recording)))}.json") as path:
            path.write_bytes(msgspec.json.encode(entry))

    def write_tables(self) -> None:
        """A row for each recording that any batch into this folder has dealt with, and one for each of its faces."""
        entries = sorted(filter(None, map(_read, self._notes.glob("[!.]*.json"))), key=lambda entry: entry.recording)
        recordings, faces = [], []
        for each in entries:
            names = legible(each.recording), _cell(each.csv, "./"), each.status.value
            recordings.append((*names, each.frames, each.with_face, each.unreadable, _cell(each.problem, "'")))
            faces += [(*names, *row) for row in each.faces if len(row) == len(SUMMARY_COLUMNS)]
        _write_table(self.index, [INDEX_COLUMNS, *recordings])
        _write_table(self.summary, [(*INDEX_COLUMNS[:3], *SUMMARY_COLUMNS), *faces])


def _write_table(path: Path, rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def _key(recording: Path) -> str:
    return hashlib.sha256(bytes(recording)).hexdigest()[:12]


def _read(path: Path) -> Entry | None:
    """A note that is missing or damaged only means that the work is done again."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=Entry)
    except (OSError, msgspec.DecodeError):
        return None
