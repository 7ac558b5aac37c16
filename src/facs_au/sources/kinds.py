"""Tells the kinds of input apart, without loading any of their readers."""

import re
from enum import Enum
from pathlib import Path

from facs_au.errors import InputError, trying_to

_IMAGE_SUFFIX = re.compile(
    r"\.(a?png|avifs?|bmp|gif|hei[cf]s?|hif|j2k|jfif|jp2|jpe|jpe?g|mpo|p[bgnp]m|tiff?|webp)", re.IGNORECASE
)
_VIDEO_SUFFIX = re.compile(
    r"\.(3g[2p]|asf|avi|dav|divx|dv|f4v|flv|gif|h?26[45]|hevc|ivf|m[124]v|m2ts?|mjpe?g|mkv|mo[dv]|mp4|mpe?g|m?ts|mxf"
    r"|nut|og[mv]|qt|rm|rmvb|tod|vob|webm|wmv|wtv|y4m)",
    re.IGNORECASE,
)
# HEIF, AVIF, WebP and TIFF under a name that does not say so. FFmpeg would read only a tile or a page of them.
_IMAGE_START = re.compile(rb"....ftyp(hei[cx]|mif1|avif)|RIFF....WEBP|II\*\0|MM\0\*", re.DOTALL)
ROS1_SUFFIXES = (".bag", ".bag.active")
ROS2_SUFFIXES = (".db3", ".mcap")


class InputKind(Enum):
    CAMERA = "camera"
    VIDEO = "video"
    IMAGE = "image"
    FOLDER = "folder"
    BAG = "bag"
    OPENFACE = "CSV"


def is_image(path: Path) -> bool:
    return bool(_IMAGE_SUFFIX.fullmatch(path.suffix))


def is_video(path: Path) -> bool:
    """By its name, for searching a folder. A GIF is both."""
    return bool(_VIDEO_SUFFIX.fullmatch(path.suffix))


def storage_files(folder: Path) -> list[Path]:
    """The files that make a folder a ROS 2 bag."""
    return [path for path in folder.iterdir() if path.name.removesuffix(".zstd").endswith(ROS2_SUFFIXES)]


def kind_of(path: Path) -> InputKind:
    """Raises for a path that is missing, empty or not readable."""
    if str(path).isdecimal() and not path.exists():
        return InputKind.CAMERA
    with trying_to(f"read {path}"):
        if path.is_dir():
            return InputKind.BAG if storage_files(path) else InputKind.FOLDER
        if not path.stat().st_size:
            raise InputError(f"{path} is empty" if path.is_file() else f"{path} is not a file or a folder")
        with path.open("rb") as file:
            start = file.read(12)
    if path.name.endswith(ROS1_SUFFIXES + ROS2_SUFFIXES):
        return InputKind.BAG
    if path.suffix.lower() == ".csv":
        return InputKind.OPENFACE
    return InputKind.IMAGE if is_image(path) or _IMAGE_START.match(start) else InputKind.VIDEO
