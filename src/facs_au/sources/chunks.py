"""The limit on an indexed bag's chunks, each of which rosbags unpacks whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rosbags import rosbag1
from rosbags.rosbag1.reader import Header

from facs_au.errors import InputError

MAX_CHUNK_BYTES = 1 << 29  # unpacked; recorders close a chunk at about a megabyte, or after one larger message


def check_chunks(reader: Any, path: Path) -> None:
    """Refuse an open bag by the sizes that it declares, before any chunk is unpacked."""
    try:
        largest = max(_declared_sizes(reader), default=0)
    except rosbag1.ReaderError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if largest > MAX_CHUNK_BYTES:
        raise InputError(
            f"{path} has a chunk that unpacks to {largest >> 20} MB, and the limit is {MAX_CHUNK_BYTES >> 20} MB"
        )


def _declared_sizes(reader: Any) -> Iterator[int]:
    if isinstance(reader, rosbag1.Reader):
        with reader.path.open("rb") as file:
            for position in reader.chunks:
                file.seek(position)
                yield Header.read(file).get_uint32("size")
        return
    # A folder has several storage files, and an sqlite3 file has no chunks.
    for storage in getattr(reader.storage, "storages", [reader.storage]):
        yield from (chunk.uncompressed_size for chunk in getattr(storage, "chunks", ()))
