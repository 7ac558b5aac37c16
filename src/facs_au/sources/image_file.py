"""Whole image files, from disk or from a compressed message, decoded once their size has been checked."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps, ImageSequence

from facs_au.errors import InputError
from facs_au.frame import MAX_IMAGE_PIXELS, check_image_size

MAX_FILE_BYTES = 1 << 29
_DAMAGED = "the image is cut off or damaged"
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF", "TIFF", "WEBP", "JPEG2000", "AVIF")
_SUBFILE_TYPE = 254  # a TIFF page's tag, whose lowest bit marks a thumbnail


class Picture(NamedTuple):
    pixels: np.ndarray  # (H, W) or BGR (H, W, 3), at the file's own bit depth, turned as a viewer shows them
    seconds: float = 0.0  # for which an animation shows it


def decode_file(data: bytes | memoryview) -> np.ndarray:
    """The pixels of the first picture."""
    return next(_pictures(bytes(data))).pixels


def read_file(path: Path, convert: Callable[[np.ndarray], np.ndarray]) -> Iterator[Picture]:
    """Every frame or page of a file on disk, passed through `as_image` or `as_depth`. Errors name the file."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        for pixels, seconds in _pictures(path.read_bytes()):
            yield Picture(convert(pixels), seconds)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _pictures(data: bytes) -> Iterator[Picture]:
    try:
        with _open(data) as file:
            check_image_size(*file.size)
            # A phone's JPEG opens as MPO, and its further pictures are previews and gain maps.
            if file.format in ("JPEG", "MPO", "PPM") or (file.format == "PNG" and getattr(file, "n_frames", 1) == 1):
                yield Picture(_camera_pixels(data))
                return
            for index, page in enumerate(ImageSequence.Iterator(file)):
                is_poster = index == 0 and file.info.get("default_image")  # shown only by viewers that cannot animate
                if not is_poster and not (index and page.getexif().get(_SUBFILE_TYPE, 0) & 1):
                    check_image_size(*page.size)
                    yield Picture(_pixels(ImageOps.exif_transpose(page)), (page.info.get("duration") or 0) / 1000)
    except InputError:
        raise
    except Image.UnidentifiedImageError as error:
        raise InputError("the image is damaged, or not in a known format") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"the image is past the limit of {MAX_IMAGE_PIXELS} pixels") from error
    except Exception as error:  # each decoder has errors of its own, from SyntaxError to RuntimeError
        raise InputError(_DAMAGED) from error


def _open(data: bytes) -> Image.Image:
    if data[4:8] != b"ftyp":
        return Image.open(io.BytesIO(data), formats=_FORMATS)
    from pillow_heif import register_heif_opener  # as slow to load as Pillow itself

    register_heif_opener()
    return Image.open(io.BytesIO(data), formats=("AVIF", "HEIF"))


def _camera_pixels(data: bytes) -> np.ndarray:
    """The formats of camera drivers go through OpenCV, which makes no copy and leaves a PGM's millimetres unscaled."""
    if data.startswith(b"\x89PNG") and data.rfind(b"IEND") < 0:  # libpng would print a line of its own each time
        raise InputError(_DAMAGED)
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    if pixels is None:
        raise InputError(_DAMAGED)
    return pixels


def _pixels(page: Image.Image) -> np.ndarray:
    if page.mode.startswith("I;16"):
        return np.array(page, np.uint16)
    if page.mode in ("I", "F"):
        return np.array(page)
    if page.mode in ("1", "L", "LA"):
        return np.array(page.convert("L"))
    return cv2.cvtColor(np.asarray(page.convert("RGB")), cv2.COLOR_RGB2BGR)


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
