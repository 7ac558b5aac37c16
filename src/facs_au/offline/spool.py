"""Tracked faces set aside for a second pass, which are too many for memory."""

import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np

from facs_au.results import Landmarks

Place = tuple[int, int]  # offset and size


def _pack(value: np.ndarray | np.generic) -> object:
    return value.item() if isinstance(value, np.generic) else (value.dtype.str, value.shape, value.tobytes())


def _unpack(_: type, value: Any) -> np.ndarray:
    dtype, shape, data = value
    return np.frombuffer(bytearray(data), dtype).reshape(shape)


class FaceSpool:
    """A temporary file without a name: no other user can open it, and it is gone however the process ends."""

    def __init__(self, limit_bytes: int) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._size, self._limit = 0, limit_bytes
        self._decoder = msgspec.msgpack.Decoder(list[Landmarks], dec_hook=_unpack)

    def put(self, faces: Sequence[Landmarks]) -> Place | None:
        """None if they would pass the limit, or the disk is full."""
        data, offset = msgspec.msgpack.encode(faces, enc_hook=_pack), self._file.seek(self._size)
        with suppress(OSError):
            if offset + len(data) <= self._limit and self._file.write(data) == len(data):
                self._size += len(data)
                return offset, len(data)
        return None

    def get(self, place: Place) -> list[Landmarks]:
        self._file.seek(place[0])
        return self._decoder.decode(self._file.read(place[1]))

    def close(self) -> None:
        self._file.close()
