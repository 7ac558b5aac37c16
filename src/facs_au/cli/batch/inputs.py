"""The recordings that a batch's arguments stand for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from natsort import natsorted

from facs_au.errors import InputError
from facs_au.sources.kinds import ROS1_SUFFIXES, is_image, storage_files

VIDEO_SUFFIXES = (".3gp", ".avi", ".flv", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv")


def recordings_in(names: Iterable[str]) -> list[Path]:
    """Absolute paths, each once. A folder that is not itself a recording stands for the videos and bags below it."""
    recordings: list[Path] = []
    for name in names:
        if not name:
            raise InputError("an input's name is empty")
        path = Path(name).absolute()
        try:
            # A link to a file keeps its own name, whose suffix says what it is.
            path = path.resolve() if path.is_dir() else Path(os.path.realpath(path.parent), path.name)
            found = list(_search(path)) if path.is_dir() and not any(map(is_image, _visible(path))) else []
        except OSError:
            found = []  # opening it reports the cause
        recordings += found or [path]
    return list(dict.fromkeys(recordings))


def _search(folder: Path) -> Iterator[Path]:
    try:
        is_bag, paths = bool(storage_files(folder)), _visible(folder)
    except OSError:
        is_bag = True  # or it may hold some; opening it reports the cause
    if is_bag:
        yield folder
        return
    for path in paths:
        if path.is_dir():
            yield from () if path.is_symlink() else _search(path)
        elif path.name.endswith(ROS1_SUFFIXES) or path.suffix.lower() in VIDEO_SUFFIXES:
            yield path


def _visible(folder: Path) -> list[Path]:
    return natsorted((path for path in folder.iterdir() if path.name[0] != "."), key=str)
