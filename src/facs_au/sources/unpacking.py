"""All decompression of bags, stopped at a limit. It counts what comes out, since a declared size may be wrong."""

import bz2
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO

import lz4.frame
from rosbags.rosbag1.reader import decompressors as ros1_codecs
from rosbags.rosbag2.storage_mcap import DECOMPRESSORS as MCAP_CODECS

from facs_au.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_UNPACKED_BYTES = 1 << 29  # recorders close a chunk at about a megabyte, or after one larger message
MAX_FILE_RATIO = 1000  # a whole file goes to disk and may be of any length; camera images shrink by less than 10
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_BLOCK_BYTES = 1 << 17  # lz4 is five times slower with a megabyte
_OPENERS = {"bz2": bz2.open, "lz4": lz4.frame.open, "zstd": zstd.open}


def unpack(codec: str, data: bytes, *, partly: bool = False) -> bytes:
    """A chunk or a message. partly: of one that is cut off, what there is."""
    unpacked = io.BytesIO()
    try:
        unpacked.writelines(_blocks(codec, io.BytesIO(data), MAX_UNPACKED_BYTES))
    except (EOFError, OSError, RuntimeError, zstd.ZstdError):
        if not partly:
            raise
    return unpacked.getvalue()


def unpack_file(path: Path, target: Path) -> None:
    """A zstd file, as far as it is whole. The reader of `target` finds out if that is not all."""
    limit = max(MAX_UNPACKED_BYTES, MAX_FILE_RATIO * path.stat().st_size)
    try:
        with path.open("rb") as packed, target.open("wb") as unpacked, suppress(EOFError, zstd.ZstdError):
            unpacked.writelines(_blocks("zstd", packed, limit))
    except OSError as error:
        raise InputError(f"cannot unpack it into {target.parent} (set TMPDIR): {error.strerror}") from error


def _blocks(codec: str, packed: IO[bytes], limit: int) -> Iterator[bytes]:
    size = 0
    with _OPENERS[codec](packed) as stream:
        while block := stream.read1(_BLOCK_BYTES):
            size += len(block)
            if size > limit:
                raise InputError(f"its {codec} data unpacks to more than the limit of {limit >> 20} MB")
            yield block


# rosbags unpacks a chunk in one call, with no limit and no option for one, but looks its codecs up in these tables.
ros1_codecs.update(bz2=partial(unpack, "bz2"), lz4=partial(unpack, "lz4"))
MCAP_CODECS.update(lz4=lambda data, _: unpack("lz4", data), zstd=lambda data, _: unpack("zstd", data))
