"""The limit on what a bag unpacks to, wherever the compression sits and whatever size the bag declares."""

import os
import resource
import sqlite3
import struct
import subprocess
import sys
import tracemalloc
from contextlib import closing

import pytest
from sources.recordings import PACKED_FORMATS, flat, raw, write_bag

from facs_au.errors import InputError
from facs_au.sources import open_source, unpacking

SHAPE = (2048, 2048, 3)
ZSTD_NAME = b"\4\0\0\0zstd"  # as MCAP writes it


def as_written(data):
    return data


def understated(data):
    """The chunk's header, and MCAP's index too, declare 1000 bytes for its 12 MB."""
    data = bytearray(data)
    is_ros1 = data.startswith(b"#ROSBAG")
    for at in [data.find(b"size=") + 5] if is_ros1 else [data.find(ZSTD_NAME) - 12, data.rfind(ZSTD_NAME) + 16]:
        assert struct.unpack_from("<I", data, at)[0] >> 20 == 12
        struct.pack_into("<I", data, at, 1000)
    return data


def without_chunk_index(data):
    return data[:-28] + bytes(20) + data[-8:]  # MCAP's footer, with no summary to point to


def unfinished(data):
    return data[:-40]


@pytest.mark.parametrize(
    ("form", "change"),
    [
        *((form, as_written) for form in ("ros1-bz2", *PACKED_FORMATS)),
        *((form, change) for form in ("ros1-lz4", "mcap-zstd") for change in (as_written, understated, unfinished)),
        ("mcap-zstd", without_chunk_index),
    ],
)
def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch, form, change):
    path = write_bag(tmp_path, form, [("/image", 0, raw(flat(0, SHAPE), "bgr8"))])
    assert [frame.image.shape for frame in open_source(path)] == [SHAPE]
    file = next(path.glob("recording*")) if path.is_dir() else path
    file.write_bytes(change(file.read_bytes()))
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 2 << 20)
    monkeypatch.setattr(unpacking, "MAX_FILE_RATIO", 10)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="unpacks to more than the limit of 2 MB"):
            list(open_source(path))
        assert tracemalloc.get_traced_memory()[1] < 9 << 20
    finally:
        tracemalloc.stop()


def test_the_command_refuses_a_message_of_64_gb_in_2_gb_of_memory(tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    folder = write_bag(tmp_path, "sqlite3-message", [("/image", 0, raw(flat(0), "bgr8"))])
    with closing(sqlite3.connect(next(folder.glob("*.db3")))) as database, database:
        database.execute("UPDATE messages SET data = ?", [unpacking.zstd.compress(bytes(16 << 20)) * 4096])
    command = [sys.executable, "-m", "facs_au.cli", "run", folder, "-o", "-"]
    threads = {"OPENBLAS_NUM_THREADS": "1"}  # each has buffers that count against the cap
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, env=os.environ | threads)
    assert done.returncode == 1
    assert ["limit of 512 MB" in line for line in done.stderr.splitlines()] == [True]
