"""People's FACS coding of a recording, from a CSV or a bag's topic."""

from pathlib import Path

from facs_au.datasets.labels.csv_file import read_csv
from facs_au.datasets.labels.timing import Coding, Labels
from facs_au.errors import InputError
from facs_au.sources.kinds import InputKind, kind_of

__all__ = ["DEFAULT_TOPIC", "Coding", "Labels", "read_labels"]

DEFAULT_TOPIC = "/au_labels"


def read_labels(name: str | Path, recording: Path, folder: Path = Path()) -> Labels:
    """name: a CSV file, from `folder`, or a topic of the recording."""
    path = folder / name
    if path.exists() or path.suffix:
        return read_csv(path, recording)
    if kind_of(recording) is not InputKind.BAG:
        raise InputError(f"{recording} is not a bag and has no topic {name}; name a CSV of its labels")
    from facs_au.datasets.labels.topic import read_topic

    return read_topic(recording, str(name))
