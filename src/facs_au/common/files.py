"""Files that we write: replaced only when whole, and our archives versioned and free of pickles."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from facs_au.errors import InputError, ModelError

MAX_ARCHIVE_BYTES = 1 << 29  # unpacked


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block ends without an error."""
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if scratch.exists():
            scratch.unlink()


def revision(files: Iterable[Path], *values: object) -> str:
    """A digest of the files' places, sizes and times, and of values that `repr` shows whole."""
    try:
        states = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error
    return hashlib.sha256(repr((states, values)).encode()).hexdigest()


def write_archive(
    path: Path,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    *,
    compress: bool = True,
) -> None:
    """Write a NumPy archive whose member `header` is JSON that names its kind and format version."""
    text = json.dumps({"kind": kind, "version": version, **header})
    with replacing(path) as scratch, scratch.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, header=np.array(text), **arrays)


def read_archive(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays of what `write_archive` wrote, in this version or an earlier one."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise ModelError(f"{path} unpacks to more than the limit of {MAX_ARCHIVE_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as members:
            arrays = dict(members)
        header = dict(json.loads(arrays.pop("header").item()))
        found_kind, found_version = header.pop("kind"), header.pop("version")
    except OSError as error:
        raise ModelError(f"cannot read the {kind} {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged or is not a facs_au {kind}; restore it or make it again") from error
    if found_kind != kind:
        raise ModelError(f"{path} is a {found_kind}, not a {kind}")
    if found_version not in range(1, version + 1):
        raise ModelError(f"{path} has {kind} format {found_version}, and this release reads {version}; upgrade facs_au")
    return header, arrays
