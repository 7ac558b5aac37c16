"""Rendered people on disk. Each has a folder of `images/`, `depth/`, `labels.csv` and, once whole, `person.json`."""

import csv
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from functools import partial
from pathlib import Path

import cv2
import msgspec
import numpy as np

from facs_au.aus import CHANNELS, REGIONS, au_of
from facs_au.common.files import replacing
from facs_au.datasets.labelled import Example, Recording, Truth
from facs_au.errors import InputError
from facs_au.frame import Camera
from facs_au.sources.images import read_frame

FORMAT_VERSION = 1
JPEG_QUALITIES = (60, 98)
COLUMNS = {
    "stamp": ["timestamp"],
    "camera": ["fx", "fy", "cx", "cy"],
    "labels": [f"AU{au:02}" + f"_{name[0]}" * (name[0] in "LR") if (au := au_of(name)) else name for name in CHANNELS],
    "in_view": [f"in_view_{region}" for region in REGIONS],
    "pixels": [f"{axis}_{point}" for point in range(68) for axis in "xy"],
    "position_m": [f"position_{axis}" for axis in "xyz"],
    "angles": [f"angle_{axis}" for axis in "xyz"],
    "gaze": [f"gaze_{axis}" for axis in "xyz"],
}


class Person(msgspec.Struct, frozen=True):
    family: str
    stills: bool
    credit: str
    traits: dict[str, str]
    recipe: str  # the options that it was rendered with
    version: int = FORMAT_VERSION


def write_person(folder: Path, person: Person, examples: Iterable[Example], rng: np.random.Generator) -> None:
    rows = [["image", "depth", *(name for names in COLUMNS.values() for name in names)]]
    for index, (frame, labels, in_view, truth) in enumerate(examples):
        image = f"images/{index:05}.{'png' if frame.image.dtype == np.uint16 else 'jpg'}"
        depth = "" if frame.depth is None else f"depth/{index:05}.png"
        _write_image(folder / image, frame.image, int(rng.integers(*JPEG_QUALITIES)))
        if frame.depth is not None:
            _write_image(folder / depth, frame.depth)
        known = {"stamp": frame.stamp, "labels": labels, "in_view": in_view, **(truth._asdict() if truth else {})}
        known["camera"] = astuple(frame.camera)[:4] if frame.camera else None
        cells = (
            np.full(len(names), np.nan) if known.get(key) is None else known[key] for key, names in COLUMNS.items()
        )
        numbers = np.concatenate(list(cells), axis=None)
        rows.append([image, depth, *("" if np.isnan(number) else f"{number:.8g}" for number in numbers)])
    with replacing(folder / "labels.csv") as path, path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    with replacing(folder / "person.json") as path:
        path.write_bytes(msgspec.json.encode(person))


def _write_image(path: Path, image: np.ndarray, quality: int = 0) -> None:
    with replacing(path) as scratch:
        path.parent.mkdir(parents=True, exist_ok=True)
        options = [cv2.IMWRITE_JPEG_QUALITY, quality] if path.suffix == ".jpg" else []
        scratch.write_bytes(cv2.imencode(path.suffix, image, options)[1].tobytes())


def read_person(folder: Path) -> Person | None:
    """None if the folder is not, or not yet, a whole person."""
    path = folder / "person.json"
    if not path.is_file():
        return None
    try:
        person = msgspec.json.decode(path.read_bytes(), type=Person)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if person.version != FORMAT_VERSION:
        raise InputError(f"{path} has format {person.version}, and this release reads {FORMAT_VERSION}")
    return person


def load_rendered(folder: Path) -> list[Recording]:
    """What `facs-au synth` wrote into a folder."""
    recordings = []
    for path in sorted(folder.glob("*/labels.csv")):
        if person := read_person(path.parent):
            revision = hashlib.sha256(path.read_bytes()).hexdigest()
            name, read = f"{folder.resolve().name}/{path.parent.name}", partial(_read_examples, path)
            recordings.append(
                Recording(name, name, person.family, read, person.stills, revision, person.credit, person.traits)
            )
    if not recordings:
        raise InputError(f"{folder} holds no rendered people; make some with `facs-au synth`")
    return recordings


def _read_examples(path: Path) -> Iterator[Example]:
    for line, row in enumerate(csv.DictReader(path.read_text("utf-8-sig").splitlines()), 2):
        try:
            row = dict.fromkeys(COLUMNS["labels"], "") | row  # a label without a column is not coded
            values = {key: np.array([float(row[name] or "nan") for name in names]) for key, names in COLUMNS.items()}
            image, depth = path.parent / row["image"], path.parent / row["depth"] if row["depth"] else None
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}, line {line}, is not as `facs-au synth` wrote it ({error!r})") from error
        photograph = np.isnan(values["camera"]).all()  # of which only the labels are known
        frame = read_frame(image, values["stamp"][0], None if photograph else Camera(*values["camera"]), depth)
        truth = Truth(values["pixels"].reshape(68, 2), values["position_m"], values["angles"], values["gaze"])
        yield Example(frame, values["labels"], values["in_view"], None if photograph else truth)
