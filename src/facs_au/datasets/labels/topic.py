"""Labels from a topic of a bag. Each message codes the frame with its stamp."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from facs_au.aus import MAX_INTENSITY
from facs_au.datasets.labels.codes import au_column, by_au
from facs_au.datasets.labels.timing import Axis, Coding, Labels
from facs_au.errors import InputError
from facs_au.sources.bag_file import BagFile
from facs_au.sources.decode import stamp_of
from facs_au.sources.table import column_name

Rows = tuple[np.ndarray, np.ndarray]  # one frame's fields of `Coding`
_NONE = by_au([], [])


def _intensities(message: Any) -> Rows:
    return by_au(message.faces[0].au, message.faces[0].intensity) if message.faces else _NONE, _NONE


def _activations(message: Any) -> Rows:
    return _NONE, by_au(message.faces[0].au, message.faces[0].active) if message.faces else _NONE


def _ros4hri(message: Any) -> Rows:
    values = np.where(message.confidence > 0, MAX_INTENSITY * message.intensity, np.nan)
    return by_au(range(len(values)), values), _NONE


def _joints(message: Any) -> Rows:
    columns = zip(map(au_column, map(column_name, message.name)), message.position, strict=True)
    fields: tuple[dict[int, float], ...] = {}, {}
    for column, value in columns:
        if column:
            fields[column.presence][column.au] = value
    intensity, presence = (by_au(list(field), list(field.values())) for field in fields)
    return intensity, presence


READERS: dict[str, Callable[[Any], Rows]] = {
    "facs_au/msg/AUIntensityArray": _intensities,
    "facs_au/msg/AUActivationArray": _activations,
    "hri_msgs/msg/FacialActionUnits": _ros4hri,
    "sensor_msgs/msg/JointState": _joints,
}


def read_topic(path: Path, name: str) -> Labels:
    with closing(BagFile(path)) as bag:
        usable = sorted(topic for topic, kind in bag.types.items() if kind in READERS)
        topic = next((topic for topic in usable if topic.lstrip("/") == name.lstrip("/")), None)
        if topic is None:
            known = ", ".join(usable) or "none"
            raise InputError(f"{name} is neither a file nor a topic of labels in {path}; its label topics: {known}")
        bag.learn_type(topic)
        stamps, rows, origin = [], [], f"{topic} in {path}"
        for record in bag.records([topic]):
            message = bag.message(record)
            try:
                rows.append(READERS[record.type](message))
            except (AttributeError, ValueError) as error:
                raise InputError(f"{origin}, message {len(rows) + 1}, has arrays that do not fit together") from error
            stamps.append(stamp_of(message) or record.time_ns / 1e9)
    coding = Coding(*np.stack(rows, axis=1))
    unusual = ~np.isnan(coding.presence) & ~np.isin(coding.presence, (0, 1))
    if (wrong := (coding.intensity < 0) | (coding.intensity > MAX_INTENSITY) | unusual).any():
        raise InputError(f"{origin}, message {wrong.any(axis=1).argmax() + 1}, has a value that is out of range")
    if not coding.coded.any():
        raise InputError(f"{origin} codes none of the AUs that are measured")
    return Labels(origin, Axis.STAMP, np.array(stamps), coding)
