"""Whole image files, from disk or from a compressed message, decoded once their size has been checked."""

import io
from collections.abc import Callable
from pathlib import Path

import cv2
import imagesize
import numpy as np

from facs_au.errors import InputError
from facs_au.frame import check_image_size

MAX_FILE_BYTES = 1 << 29
_DAMAGED = "the image is cut off or damaged"


def decode_file(data: bytes | memoryview) -> np.ndarray:
    """(H, W) or BGR (H, W, 3) pixels at the file's own bit depth, turned as its EXIF tag says."""
    _check_whole_and_size(bytes(data))
    try:
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    except cv2.error:
        pixels = None
    if pixels is None:
        raise InputError(_DAMAGED)
    return pixels


def _check_whole_and_size(data: bytes) -> None:
    # OpenCV cannot tell an image's size without decoding it.
    width, height = imagesize.get(io.BytesIO(data), exif_rotation=False)
    if width < 0:
        raise InputError("the image is damaged, or not in a known format")
    check_image_size(width, height)
    if data.startswith(b"\x89PNG") and data.rfind(b"IEND") < 0:  # libpng would print a line of its own each time
        raise InputError(_DAMAGED)


def read_file(path: Path, convert: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """A file on disk, decoded and passed through `as_image` or `as_depth`. Errors name the file."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return convert(decode_file(path.read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def as_image(pixels: np.ndarray) -> np.ndarray:
    """Pixels as `Frame.image` takes them: 16-bit colour is cut to 8 bits, and 16-bit grey stays as infrared."""
    if pixels.dtype not in (np.uint8, np.uint16):
        raise InputError(f"an image has 8 or 16 bits a channel, not {pixels.dtype}; is this depth?")
    if pixels.ndim == 3 and pixels.dtype == np.uint16:
        return cv2.convertScaleAbs(pixels, alpha=255 / 65535)
    return pixels


def as_depth(pixels: np.ndarray) -> np.ndarray:
    """Pixels as `Frame.depth` takes them."""
    if pixels.ndim != 2 or not (pixels.dtype == np.uint16 or pixels.dtype.kind == "f"):
        channels = pixels.shape[2] if pixels.ndim == 3 else 1
        raise InputError(
            f"depth is one channel of 16-bit millimetres or float metres, not {channels} of {pixels.dtype}"
        )
    return pixels
