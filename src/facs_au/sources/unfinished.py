"""Reads a ROS 1 bag or an MCAP file from its start, for recordings that lack the index at their end.

That is how a crash, a full disk or an interrupted copy leaves them, and rosbags opens only what has an index.
"""

import bz2
import io
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD_BYTES = 1 << 29
_ROS1_MAGIC, _MCAP_MAGIC = b"#ROSBAG V2.0\n", b"\x89MCAP0\r\n"


class Record(NamedTuple):
    topic: str
    type: str  # as ROS 2 names it
    time_ns: int
    data: bytes


def has_known_start(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16).startswith((_ROS1_MAGIC, _MCAP_MAGIC))


def scan(path: Path) -> Iterator[Record]:
    """The messages in the order written, up to the first that is not whole."""
    with path.open("rb") as file:
        try:
            if file.read(len(_MCAP_MAGIC)) == _MCAP_MAGIC:
                yield from _mcap(file, {}, {})
            else:
                file.seek(len(_ROS1_MAGIC))
                yield from _ros1(file, {})
        except (EOFError, KeyError, OSError, RuntimeError, ValueError, struct.error, zstd.ZstdError):
            return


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
    """A chunk as a stream, so that memory holds one record of it at a time."""
    opener = {b"bz2": bz2.open, b"lz4": lz4.frame.open, b"zstd": zstd.open}[compression]
    return opener(io.BytesIO(file.read(min(size, MAX_RECORD_BYTES))))


def _fields(header: bytes) -> dict[str, bytes]:
    file, fields = io.BytesIO(header), {}
    while file.tell() < len(header):
        name, value = _sized(file).split(b"=", 1)
        fields[name.decode()] = value
    return fields


def _sized(file: IO[bytes]) -> bytes:
    return _take(file, *struct.unpack("<I", file.read(4)))


def _take(file: IO[bytes], size: int) -> bytes:
    data = file.read(size) if size <= MAX_RECORD_BYTES else b""
    if len(data) < size:
        raise EOFError
    return data
