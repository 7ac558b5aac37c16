"""Tells the kinds of input apart, without loading any of their readers."""

from enum import Enum
from pathlib import Path

from facs_au.errors import InputError

_IMAGE_SUFFIXES = {".avif", ".bmp", ".jfif", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
ROS1_SUFFIXES = (".bag", ".bag.active")
ROS2_SUFFIXES = (".db3", ".mcap")


class Kind(Enum):
    CAMERA = "camera"
    VIDEO = "video"
    IMAGE = "image"
    FOLDER = "folder"
    BAG = "bag"
    OPENFACE = "CSV"


def is_image(path: Path) -> bool:
    return path.suffix.lower() in _IMAGE_SUFFIXES


def storage_files(folder: Path) -> list[Path]:
    """The files that make a folder a ROS 2 bag."""
    return [path for path in folder.iterdir() if path.name.removesuffix(".zstd").endswith(ROS2_SUFFIXES)]


def kind_of(path: Path) -> Kind:
    """Raises for a path that is missing, empty or not readable."""
    if str(path).isdecimal() and not path.exists():
        return Kind.CAMERA
    try:
        if path.is_dir():
            return Kind.BAG if storage_files(path) else Kind.FOLDER
        if not path.stat().st_size:
            raise InputError(f"{path} is empty" if path.is_file() else f"{path} is not a file or a folder")
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if path.name.endswith(ROS1_SUFFIXES + ROS2_SUFFIXES):
        return Kind.BAG
    if path.suffix.lower() == ".csv":
        return Kind.OPENFACE
    return Kind.IMAGE if is_image(path) else Kind.VIDEO
