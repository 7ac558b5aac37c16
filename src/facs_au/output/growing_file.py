"""An output that is readable while it grows, and that replaces an earlier one only when it is complete."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facs_au.errors import InputError

_STREAM_FOLDERS = ("/dev", "/dev/fd", "/proc/self/fd")  # /dev/stdout may lead to a file that the shell holds open


class GrowingFile:
    """Text written in whole pieces. Without a call to `complete`, closing keeps the pieces so far at `written_to`.

    That is `path` itself if it is new or a stream, and otherwise a file beside it. "-" is standard output.
    """

    def __init__(self, path: Path) -> None:
        self.path = self.written_to = path
        self._size = 0
        with self._reporting():
            self._is_stream = (
                str(path) == "-" or str(path.parent) in _STREAM_FOLDERS or (path.exists() and not path.is_file())
            )
            self._file = os.fdopen(self._open(), "wb", buffering=0)

    def _open(self) -> int:
        if str(self.path) == "-":
            return os.dup(sys.stdout.fileno())
        if self._is_stream:
            return os.open(self.path, os.O_WRONLY | os.O_APPEND)
        if self.path.is_symlink():
            self.path = self.written_to = Path(os.path.realpath(self.path))
        if not self.path.exists():
            return os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
        if not os.access(self.path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        descriptor, name = tempfile.mkstemp(self.path.suffix, f"{self.path.stem}.partial-", self.path.parent)
        self.written_to = self.path.with_name(Path(name).name)
        shutil.copymode(self.path, name)
        return descriptor

    def write(self, piece: str | bytes) -> None:
        data = memoryview(piece.encode() if isinstance(piece, str) else piece)
        with self._reporting():
            done = 0
            while done < len(data):
                done += self._file.write(data[done:])
        self._size += done

    def complete(self) -> None:
        with self._reporting():
            if self.written_to != self.path:
                os.fsync(self._file.fileno())  # or a power cut could leave neither file
                self.written_to = self.written_to.replace(self.path)
            self._file.close()

    def __enter__(self) -> "GrowingFile":
        return self

    def __exit__(self, *_: object) -> None:
        if self._file.closed:
            return
        with self._reporting(), self._file:
            if not self._is_stream:
                self._file.truncate(self._size)  # a full disk takes part of a piece
                if not self._size:
                    self.written_to.unlink()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}") from error
