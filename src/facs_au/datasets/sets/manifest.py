"""A lab's own data: a CSV with a row for each labelled image, and for each video or bag with its labels."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from facs_au.datasets.labelled import Recording
from facs_au.datasets.labels import DEFAULT_TOPIC, Coding, read_labels
from facs_au.datasets.labels.codes import person_key
from facs_au.datasets.labels.csv_file import PERSON, AUColumns
from facs_au.datasets.sets.recordings import Still, as_channels, from_film, from_stills
from facs_au.errors import InputError
from facs_au.frame import Camera
from facs_au.sources import SourceOptions
from facs_au.sources.images import read_frame
from facs_au.sources.kinds import Kind, kind_of
from facs_au.sources.presets import Topics
from facs_au.sources.table import Header, Row, Table, is_empty, open_table

_PATH = ("path", "file", "filename", "file_name", "image", "video", "bag")
_INTRINSICS = ("fx", "fy", "cx", "cy")
_HEADER = Header(lambda names: set(_PATH) & set(names) and set(PERSON) & set(names), "the columns path and person")


def load(path: Path) -> list[Recording]:
    name, recordings = f"{path.resolve().parent.name}/{path.name}", []
    stills, cameras = defaultdict[str, list[Still]](list), defaultdict[str, list[Camera | None]](list)
    with open_table(path, _HEADER) as table:
        columns = AUColumns(table)
        for row in table.rows():
            entry = _Entry(table, row, path.parent)
            coding, camera = Coding(*columns(row)[:, None]), entry.camera()
            try:
                file, person, depth = entry.file(*_PATH), entry.person(), entry.file("depth")
                if file is None or not person:
                    raise InputError("it needs a path and a person")
                if kind_of(file) is not Kind.IMAGE:
                    recordings.append(entry.film(name, person, file, camera, coded=bool(coding.coded[0])))
                elif coding.coded[0]:
                    read = partial(read_frame, file, 0.0, camera, depth)
                    stills[person].append(Still(tuple(filter(None, (file, depth))), read, as_channels(coding)[0]))
                    cameras[person].append(camera)
            except InputError as error:
                raise InputError(f"{path}, line {row.line}: {error}") from error
    recordings += [from_stills(name, person, each, cameras[person]) for person, each in stills.items()]
    if not recordings:
        raise InputError(f"{path} lists no video, no bag, and no image with a coded AU")
    return recordings


class _Entry:
    def __init__(self, table: Table, row: Row, folder: Path) -> None:
        self._table, self._row, self._folder = table, row, folder

    def _cell(self, *names: str) -> str:
        column = self._table.find(names)
        return "" if column is None else self._row.cells[column]

    def _text(self, *names: str) -> str:
        """The manifest may have been written on Windows."""
        text = self._cell(*names)
        return "" if is_empty(text) else text.replace("\\", "/")

    def person(self) -> str:
        return person_key(self._cell(*PERSON))

    def file(self, *names: str) -> Path | None:
        return self._folder / text if (text := self._text(*names)) else None

    def camera(self) -> Camera | None:
        table, given = self._table, [name for name in _INTRINSICS if self._text(name)]
        if 0 < len(given) < len(_INTRINSICS):
            raise InputError(f"{table.origin}, line {self._row.line}, needs all of fx, fy, cx and cy, or none")
        values = [table.read(self._row, table.names.index(name), table.decimal) for name in given]
        return Camera(values[0], values[1], values[2], values[3]) if values else None

    def film(self, data_set: str, person: str, path: Path, camera: Camera | None, *, coded: bool) -> Recording:
        kind, labels = kind_of(path), self._text("labels")
        if kind in (Kind.OPENFACE, Kind.CAMERA):
            raise InputError(f"training needs images, and {path} holds none")
        if coded or (not labels and kind is not Kind.BAG):
            raise InputError(f"{path} has many frames, so name a CSV of them under `labels`, and leave the AUs empty")
        options = SourceOptions(camera=camera, depth=self.file("depth"), topics=Topics(self._text("rgb_topic") or None))
        return from_film(data_set, person, path, read_labels(labels or DEFAULT_TOPIC, path, self._folder), options)
