"""Files that we write: replaced only when whole, and our archives versioned and free of pickles."""

import errno
import hashlib
import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from facs_au.common.overwriting import OutputKind, is_stream, refuse_other_kind
from facs_au.errors import InputError, ModelError, trying_to

MAX_ARCHIVE_BYTES = 1 << 29  # unpacked


def create_for(path: Path, new: Path, *, private: bool = False) -> None:
    """Create the empty file that is to become `path`, with its permissions if it exists."""
    replaces = path.exists()
    if replaces and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    new.touch(0o600 if private or replaces else 0o666, exist_ok=False)
    if replaces:
        with suppress(PermissionError):  # a memory card's file system has no modes
            shutil.copymode(path, new)


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block ends without an error.

    A link stays a link, and a file keeps its permissions. private: a new file is for its owner alone.
    """
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{os.urandom(4).hex()}.{target.name}")
    with trying_to(f"write {path}"):
        if is_stream(target):
            raise OSError("it is not a file")
        if private or target.exists():
            create_for(target, scratch, private=private)
        try:
            yield scratch
            scratch.replace(target)
        finally:
            if scratch.exists():
                scratch.unlink()


def revision(files: Iterable[Path], *values: object) -> str:
    """A digest of the files' places, sizes and times, and of values that `repr` shows whole."""
    states = []
    for path in files:
        with trying_to(f"read {path}"):
            states.append((str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns))
    return hashlib.sha256(repr((states, values)).encode()).hexdigest()


def write_archive(
    path: Path,
    kind: str,
    version: int,
    header: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    *,
    compress: bool = True,
    private: bool = False,
) -> None:
    """Write a NumPy archive whose member `header` is JSON that names its kind and format version."""
    text = json.dumps({"kind": kind, "version": version, **header})
    refuse_other_archive(path, kind)
    with replacing(path, private=private) as scratch, scratch.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, header=np.array(text), **arrays)


def refuse_other_archive(path: Path, kind: str) -> None:
    """Raise if `path` holds something else than an archive of this kind, whole or damaged."""
    if not path.is_file() or not zipfile.is_zipfile(path):
        return refuse_other_kind(path, OutputKind(f"a {kind}", (".npz",), rb"(?s)\APK.{28}header\.npy"))
    try:
        with np.load(path, allow_pickle=False) as members:
            found = json.loads(members["header"].item())["kind"]
    except (zipfile.BadZipFile, zlib.error):
        found = kind
    except (KeyError, TypeError, ValueError):
        found = None
    if found != kind:
        raise InputError(f"{path} is not a {kind}, and would be overwritten; delete it or choose another name")


def read_archive(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and arrays of what `write_archive` wrote, in this version or an earlier one."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE_BYTES:
                raise ModelError(f"{path} unpacks to more than the limit of {MAX_ARCHIVE_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as members:
            arrays = dict(members)
        header = dict(json.loads(arrays.pop("header").item()))
        found_kind, found_version = header.pop("kind"), header["version"]
    except OSError as error:
        raise ModelError(f"cannot read the {kind} {path}: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, MemoryError, TypeError, ValueError) as error:
        raise ModelError(f"{path} is damaged or is not a facs_au {kind}; restore it or make it again") from error
    if found_kind != kind:
        raise ModelError(f"{path} is a {found_kind}, not a {kind}")
    if found_version not in range(1, version + 1):
        raise ModelError(f"{path} has {kind} format {found_version}, and this release reads {version}; upgrade facs_au")
    return header, arrays
