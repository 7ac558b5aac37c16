"""Which existing file an output may replace: an earlier output of its own kind, and nothing else of the user's."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from facs_au.errors import InputError, trying_to

MAKER = "written by facs_au"  # a tag in our videos and pictures, which tells them from recordings and photographs
_END_BYTES = 1 << 16
_NAMES_AUS = re.compile(rb"(?i)[^\n]*\b(aus?|au[_ ]?\d+\w*|facs|face_id)\b")


class OutputKind(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    mark: bytes  # a regular expression that is found near the start or the end of each such file


TABLE = OutputKind("a CSV of facs_au's results", (".csv",), rb"\A[^\n]*,depth_used,")
OPENFACE_TABLE = OutputKind("a CSV of results", (".csv",), rb"\A[^\n]*gaze_angle_x")
EVENTS = OutputKind("a CSV of events", (".csv",), rb"\Aface_id,kind,")
VIDEO = OutputKind("a video that facs_au drew", (".mp4", ".mkv", ".mov"), MAKER.encode())
PLOT = OutputKind("a plot that facs_au drew", (".png", ".jpg", ".jpeg", ".webp"), MAKER.encode())


def refuse_other_kind(path: Path, kind: OutputKind) -> None:
    """Raise if `path` holds something else than an output of this kind.

    Text under the kind's own suffix may go too, unless its first line shows it to be labels or another tool's results.
    """
    with trying_to(f"write {path}"):
        if is_stream(path) or not path.exists():
            return
        with path.open("rb") as file:
            start = file.read(_END_BYTES)
            file.seek(-len(start), os.SEEK_END)
            end = file.read()
    scrap = path.suffix.lower() in kind.suffixes and b"\0" not in start and not _NAMES_AUS.match(start)
    if start and not scrap and not re.search(kind.mark, start + end):
        raise InputError(f"{path} is not {kind.name}, and would be overwritten; delete it or choose another name")


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device. /dev/stdout is one even if it leads to a file that the shell holds open."""
    named = str(path) == "-" or path.parent.as_posix() in ("/dev", "/dev/fd", "/proc/self/fd")
    return named or (path.exists() and not path.is_file())
