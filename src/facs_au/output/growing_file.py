"""An output that is readable while it grows, and that replaces an earlier one only when it is complete."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from facs_au.common.files import create_for
from facs_au.common.overwriting import is_stream
from facs_au.errors import trying_to


class GrowingFile:
    """Written in whole pieces. Without a call to `complete`, closing keeps the pieces so far at `written_to`.

    That is `path` itself if it is new or a stream, and otherwise a file beside it. "-" is standard output.
    """

    def __init__(self, path: Path) -> None:
        self._size = 0
        with trying_to(f"write {path}"):
            self._is_stream = is_stream(path)
            self.path = self.written_to = path if self._is_stream or not path.is_symlink() else path.resolve()
            if not self._is_stream:
                if self.path.exists():
                    self.written_to = self.path.with_stem(f"{self.path.stem}.partial-{os.urandom(4).hex()}")
                create_for(self.path, self.written_to)
            place = os.dup(sys.stdout.fileno()) if str(path) == "-" else self.written_to
            self._file = open(place, "ab" if self._is_stream else "wb", buffering=0)  # noqa: PTH123, SIM115

    def write(self, piece: str | bytes) -> None:
        data, done = memoryview(piece.encode() if isinstance(piece, str) else piece), 0
        with trying_to(f"write {self.path}"):
            try:
                while done < len(data):
                    done += self._file.write(data[done:])
                self._size += done
            except BaseException:
                if not self._is_stream:
                    self._file.truncate(self._file.seek(self._size))  # a full disk takes part of a piece
                raise

    def complete(self) -> None:
        with trying_to(f"write {self.path}"):
            if self.written_to != self.path:
                os.fsync(self._file.fileno())  # or a power cut could leave neither file
                self._file.close()  # Windows renames no open file
                self.written_to = self.written_to.replace(self.path)

    @property
    def is_kept(self) -> bool:
        """An empty file is removed on closing."""
        return self._is_stream or (self.written_to.exists() and self.written_to.stat().st_size > 0)

    def __enter__(self) -> "GrowingFile":
        return self

    def __exit__(self, *_: object) -> None:
        with trying_to(f"write {self.path}"), suppress(FileNotFoundError):
            self._file.close()
            if not self.is_kept:
                self.written_to.unlink()
