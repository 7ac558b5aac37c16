"""A lab's own data: a CSV with a row for each labelled image, and for each video or bag with its labels."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from facs_au.datasets.labelled import Recording
from facs_au.datasets.labels import DEFAULT_TOPIC, Coding, read_labels
from facs_au.datasets.labels.codes import person_key
from facs_au.datasets.labels.csv_file import PERSON, AUColumns
from facs_au.datasets.sets.recordings import Still, as_channels, from_sequence, from_stills
from facs_au.errors import InputError
from facs_au.frame import Camera
from facs_au.sources import SourceOptions
from facs_au.sources.images import read_frame
from facs_au.sources.kinds import InputKind, kind_of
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
            coding, camera = Coding(*columns(row)[:, None]), _camera(table, row)
            person, labels = person_key(table.cell(row, PERSON)), _text(table, row, ["labels"])
            file, depth = (path.parent / text if (text := _text(table, row, x)) else None for x in (_PATH, ["depth"]))
            try:
                if file is None or not person:
                    raise InputError("it needs a path and a person")
                if (kind := kind_of(file)) is not InputKind.IMAGE:
                    _check_sequence(file, kind, has_aus=bool(coding.coded[0]), has_labels=bool(labels))
                    topics = Topics(_text(table, row, ["rgb_topic"]) or None)
                    options = SourceOptions(camera=camera, depth=depth, topics=topics)
                    coded = read_labels(labels or DEFAULT_TOPIC, file, path.parent)
                    recordings.append(from_sequence(name, person, file, coded, options))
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


def _text(table: Table, row: Row, names: Sequence[str]) -> str:
    """The manifest may have been written on Windows."""
    return "" if is_empty(text := table.cell(row, names)) else text.replace("\\", "/")


def _camera(table: Table, row: Row) -> Camera | None:
    given = [name for name in _INTRINSICS if _text(table, row, [name])]
    if 0 < len(given) < len(_INTRINSICS):
        raise InputError(f"{table.origin}, line {row.line}, needs all of fx, fy, cx and cy, or none")
    values = [table.read(row, table.names.index(name), table.decimal) for name in given]
    return Camera(values[0], values[1], values[2], values[3]) if values else None


def _check_sequence(path: Path, kind: InputKind, *, has_aus: bool, has_labels: bool) -> None:
    if kind in (InputKind.OPENFACE, InputKind.CAMERA):
        raise InputError(f"training needs images, and {path} holds none")
    if has_aus or (not has_labels and kind is not InputKind.BAG):
        raise InputError(f"{path} has many frames, so name a CSV of them under `labels`, and leave the AUs empty")
