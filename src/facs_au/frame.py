"""What goes into the pipeline: an image, its depth, and the camera that took them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facs_au.errors import InputError
from facs_au.results import Landmarks

MAX_IMAGE_SIDE = 16_384
MAX_IMAGE_PIXELS = 1 << 26


@dataclass(frozen=True)
class Camera:
    """Pinhole intrinsics in pixels, with OpenCV's distortion terms if the image is not rectified."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        values = (self.fx, self.fy, self.cx, self.cy, *self.distortion)
        if not all(map(math.isfinite, values)) or self.fx <= 0 or self.fy <= 0:
            raise InputError(f"camera intrinsics must be finite, with focal lengths above 0; got {values}")
        if len(self.distortion) not in (0, 4, 5, 8, 12, 14):
            raise InputError(f"camera distortion has 4, 5, 8, 12 or 14 terms, not {len(self.distortion)}")

    @classmethod
    def nominal(cls, width: int, height: int) -> "Camera":
        """The stand-in for an unknown camera: a Kinect v1's field of view along the longer side."""
        focal = 525 / 640 * max(width, height)
        return cls(focal, focal, (width - 1) / 2, (height - 1) / 2)


def check_image_size(width: int, height: int) -> None:
    """Refuse an empty image, or one past the limits. Decoders call this before they allocate."""
    if min(width, height) < 1:
        raise InputError(f"the image is empty ({width}x{height})")
    if max(width, height) > MAX_IMAGE_SIDE or width * height > MAX_IMAGE_PIXELS:
        raise InputError(
            f"the image is {width}x{height}; the limit is {MAX_IMAGE_SIDE} a side and {MAX_IMAGE_PIXELS} pixels"
        )


class ImageHeader(NamedTuple):
    """What a bag says of an image. A float of Unix seconds resolves only a quarter of a microsecond."""

    stamp_ns: int
    frame_id: str


@dataclass(frozen=True)
class Frame:
    """One moment of a camera. Images stay as they came: only the face's crop is ever converted.

    image: uint8 (H, W, 3 or 4) colour, uint8 (H, W) grey, or uint16 (H, W) infrared.
    stamp: seconds.
    depth: registered to the image, uint16 millimetres or float metres; 0 and non-finite values are holes.
        It may have another size: the ratio of the widths then holds for both axes, from the top left corner.
    rgb: the colour channels are in RGB order instead of BGR.
    faces: landmarks that another program found, in place of an image to look for them in.
    header: of an image from a bag, to pass on unchanged.
    """

    image: np.ndarray
    stamp: float
    depth: np.ndarray | None = None
    camera: Camera | None = None
    rgb: bool = False
    faces: tuple[Landmarks, ...] | None = None
    header: ImageHeader | None = None

    def __post_init__(self) -> None:
        image, depth = self.image, self.depth
        if not isinstance(image, np.ndarray):
            raise InputError(f"the image must be a NumPy array, not {type(image).__name__}")
        colour = image.ndim == 3 and image.shape[2] in (3, 4) and image.dtype == np.uint8
        if not (colour or (image.ndim == 2 and image.dtype in (np.uint8, np.uint16))):
            raise InputError(
                f"the image must be uint8 colour or grey, or uint16 infrared; got {image.dtype} {image.shape}"
            )
        check_image_size(image.shape[1], image.shape[0])
        if not isinstance(self.camera, Camera | None):
            raise InputError(f"the camera must be a facs_au.Camera, not {type(self.camera).__name__}")
        if not math.isfinite(self.stamp):
            raise InputError(f"the stamp must be a finite number of seconds, not {self.stamp}")
        if depth is not None and not (
            isinstance(depth, np.ndarray) and depth.ndim == 2 and (depth.dtype == np.uint16 or depth.dtype.kind == "f")
        ):
            raise InputError("depth must be a one-channel array of uint16 millimetres or float metres")
