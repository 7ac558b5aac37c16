"""Reads a bag's file from its start, for recordings that lack their index or their last pages.

That is how a crash, a full disk or an interrupted copy leaves them, and rosbags opens only what is whole.
"""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from typing import IO, NamedTuple

from facs_au.sources.unpacking import MAX_UNPACKED_BYTES, unpack

_ROS1_MAGIC, _MCAP_MAGIC, _SQLITE_MAGIC = b"#ROSBAG V2.0\n", b"\x89MCAP0\r\n", b"SQLite format 3\0"


class Record(NamedTuple):
    topic: str
    type: str  # as ROS 2 names it
    time_ns: int
    data: bytes


def has_known_start(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16).startswith((_ROS1_MAGIC, _MCAP_MAGIC, _SQLITE_MAGIC))


def scan(path: Path) -> Iterator[Record]:
    """The messages in the order written, up to the first that is not whole."""
    with path.open("rb") as file, suppress(EOFError, KeyError, OSError, ValueError, struct.error, sqlite3.Error):
        start = file.read(16)
        if start == _SQLITE_MAGIC:
            yield from _sqlite(path)
        elif start.startswith(_MCAP_MAGIC):
            file.seek(len(_MCAP_MAGIC))
            yield from _mcap(file, {}, {})
        else:
            file.seek(len(_ROS1_MAGIC))
            yield from _ros1(file, {})


def _sqlite(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # or a file shorter than its header says is refused whole
        rows = database.execute(
            "SELECT name, type, timestamp, data FROM messages CROSS JOIN topics ON topics.id = topic_id"
            " ORDER BY messages.id"
        )
        # SQLite fills a page that is cut with zeros, so a message is known to be whole only once the next is read.
        yield from (Record(*row) for row, _ in pairwise(rows))


def _ros1(file: IO[bytes], connections: dict[bytes, tuple[str, str]], in_chunk: bool = False) -> Iterator[Record]:
    while start := file.read(4):
        header = _fields(_take(file, *struct.unpack("<I", start)))
        (size,) = struct.unpack("<I", file.read(4))
        if header["op"] == b"\x05" and not in_chunk:
            if header["compression"] != b"none":  # otherwise its records simply follow
                yield from _ros1(_unpacked(file, size, header["compression"]), connections, True)
            continue
        data = _take(file, size)
        if header["op"] == b"\x07":
            connections[header["conn"]] = header["topic"].decode(), _fields(data)["type"].decode().replace("/", "/msg/")
        elif header["op"] == b"\x02":
            seconds, nanoseconds = struct.unpack("<II", header["time"])
            yield Record(*connections[header["conn"]], seconds * 10**9 + nanoseconds, data)


def _mcap(
    file: IO[bytes], schemas: dict[int, str], channels: dict[int, tuple[str, str]], in_chunk: bool = False
) -> Iterator[Record]:
    while start := file.read(9):
        opcode, size = struct.unpack("<BQ", start)
        if opcode == 6 and not in_chunk:
            _take(file, 28)  # times, size and checksum
            compression = _sized(file)
            (size,) = struct.unpack("<Q", file.read(8))
            if compression:  # otherwise its records simply follow
                yield from _mcap(_unpacked(file, size, compression), schemas, channels, True)
            continue
        record = io.BytesIO(_take(file, size))
        if opcode == 3:
            (schema,) = struct.unpack("<H", record.read(2))
            schemas[schema] = _sized(record).decode()
        elif opcode == 4:
            channel, schema = struct.unpack("<HH", record.read(4))
            channels[channel] = _sized(record).decode(), schemas.get(schema, "")
        elif opcode == 5:
            channel, _, time_ns, _ = struct.unpack("<HIQQ", record.read(22))
            yield Record(*channels[channel], time_ns, record.read())
        elif not opcode:  # zeros that the file system left
            return


def _unpacked(file: IO[bytes], size: int, compression: bytes) -> IO[bytes]:
    return io.BytesIO(unpack(compression.decode(), file.read(min(size, MAX_UNPACKED_BYTES)), partly=True))


def _fields(header: bytes) -> dict[str, bytes]:
    file, fields = io.BytesIO(header), {}
    while file.tell() < len(header):
        name, value = _sized(file).split(b"=", 1)
        fields[name.decode()] = value
    return fields


def _sized(file: IO[bytes]) -> bytes:
    return _take(file, *struct.unpack("<I", file.read(4)))


def _take(file: IO[bytes], size: int) -> bytes:
    data = file.read(size) if size <= MAX_UNPACKED_BYTES else b""
    if len(data) < size:
        raise EOFError
    return data
