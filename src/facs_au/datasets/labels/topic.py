"""Labels from a topic of a bag. Each message codes the frame with its stamp."""

from collections.abc import Callable, Iterable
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

Values = Iterable[tuple[int, float]]  # by AU


def _joints(message: Any, *, presence: bool) -> Values:
    columns = zip(map(au_column, map(column_name, message.name)), message.position, strict=True)
    return ((column.au, value) for column, value in columns if column and column.presence == presence)


def _first_face(message: Any, field: str) -> Values:
    return zip(message.faces[0].au, getattr(message.faces[0], field), strict=True) if message.faces else ()


def _ros4hri(message: Any) -> Values:
    return enumerate(np.where(message.confidence > 0, MAX_INTENSITY * message.intensity, np.nan))


# From a message to the fields of `Coding`.
READERS: dict[str, Callable[[Any], tuple[Values, Values]]] = {
    "facs_au/msg/AUIntensityArray": lambda message: (_first_face(message, "intensity"), ()),
    "facs_au/msg/AUActivationArray": lambda message: ((), _first_face(message, "active")),
    "hri_msgs/msg/FacialActionUnits": lambda message: (_ros4hri(message), ()),
    "sensor_msgs/msg/JointState": lambda message: (_joints(message, presence=False), _joints(message, presence=True)),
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
                rows.append([by_au(dict(values)) for values in READERS[record.type](message)])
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
