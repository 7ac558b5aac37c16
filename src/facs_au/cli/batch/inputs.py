"""The recordings that a batch's arguments stand for."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from natsort import natsorted

from facs_au.common.notices import listing, log
from facs_au.errors import InputError
from facs_au.sources.kinds import ROS1_SUFFIXES, is_image, is_video, storage_files


def recordings_in(names: Iterable[str], output: Path | None = None) -> list[Path]:
    """Absolute paths, each once. A folder stands for the videos and bags below it, and a warning names the rest.

    output: the batch's own folder, which is not searched.
    """
    recordings: list[Path] = []
    others: list[Path] = []
    for name in names:
        if not name:
            raise InputError("an input's name is empty")
        path = Path(name).absolute()
        try:
            # A link to a file keeps its own name, whose suffix says what it is.
            path = path.resolve() if path.is_dir() else Path(os.path.realpath(path.parent), path.name)
            found = _in_folder(path, output and output.resolve(), others) if path.is_dir() else []
        except OSError:
            found = []  # opening it reports the cause
        recordings += found or [path]
    taken = dict.fromkeys(recordings)
    if passed_over := [path for path in dict.fromkeys(others) if path not in taken and path.parent not in taken]:
        log.warning("passed over %d, as no video or bag: %s", len(passed_over), listing(passed_over))
    return list(taken)


def _in_folder(folder: Path, output: Path | None, others: list[Path]) -> list[Path]:
    """The folder's own images are a recording too, unless they are so few as to be the videos' thumbnails."""
    found = list(_search(folder, output, others))
    images = [path for path in _visible(folder) if is_image(path) and not is_video(path)]
    return [folder] * (len(images) > len(found) + 1) + found


def _search(folder: Path, output: Path | None, others: list[Path]) -> Iterator[Path]:
    """Adds what is no video or bag to `others`."""
    try:
        is_bag, paths = bool(storage_files(folder)), _visible(folder)
    except OSError:
        is_bag, paths = True, []  # or it may hold some; opening it reports the cause
    if is_bag:
        yield folder
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            yield from () if path == output else _search(path, output, others)
        elif path.name.endswith(ROS1_SUFFIXES) or is_video(path):
            yield path
        elif folder != output:
            others.append(path)


def _visible(folder: Path) -> list[Path]:
    return natsorted((path for path in folder.iterdir() if path.name[0] != "."), key=str)
