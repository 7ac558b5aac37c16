"""sensor_msgs images and camera_info as arrays and `Camera`s.

Messages are read by their fields alone, so those of rospy and of rosbags (ROS 1 and 2) both work. A raw image
that `Frame` can take as it is comes back as a read-only view of the message.
"""

import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np

from facs_au.errors import InputError
from facs_au.frame import Camera, Frame, check_image_size
from facs_au.sources.image_file import as_depth, as_image, decode_file
from facs_au.sources.rvl import decode_rvl
from facs_au.sources.sync import Matched


class _Encoding(NamedTuple):
    dtype: str
    channels: int = 1
    rgb: bool = False
    to_bgr: int | None = None


# OpenCV names a Bayer pattern by its second row, and ROS by its first.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_BITS = {8: "u1", 16: "u2"}
_ENCODINGS = {
    **{f"mono{bits}": _Encoding(dtype) for bits, dtype in _BITS.items()},
    **{f"{bits}uc{count}": _Encoding(dtype, count) for bits, dtype in _BITS.items() for count in (1, 3, 4)},
    **{
        f"{order}{bits}": _Encoding(dtype, len(order), rgb=order.startswith("r"))
        for bits, dtype in _BITS.items()
        for order in ("bgr", "bgra", "rgb", "rgba")
    },
    **{
        f"bayer_{pattern}{bits}": _Encoding(dtype, to_bgr=code)
        for bits, dtype in _BITS.items()
        for pattern, code in _BAYER.items()
    },
    **dict.fromkeys(("yuv422", "uyvy"), _Encoding("u1", 2, to_bgr=cv2.COLOR_YUV2BGR_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), _Encoding("u1", 2, to_bgr=cv2.COLOR_YUV2BGR_YUY2)),
    "32fc1": _Encoding("f4"),
    "64fc1": _Encoding("f8"),
}
_DEPTH_HEADER = struct.Struct("<iff")
# librealsense projects with each of its Brown-Conrady models as OpenCV does, to a small fraction of a pixel.
_LENS_MODELS = ("plumb_bob", "rational_polynomial", "", *(f"{x}Brown Conrady" for x in ("", "Inverse ", "Modified ")))


def stamp_of(message: Any) -> float:
    """The header's stamp in seconds."""
    seconds, nanoseconds = divmod(stamp_ns_of(message), 10**9)
    return seconds + nanoseconds / 1e9


def stamp_ns_of(message: Any) -> int:
    stamp = message.header.stamp
    seconds, nanoseconds = (stamp.secs, stamp.nsecs) if hasattr(stamp, "secs") else (stamp.sec, stamp.nanosec)
    return seconds * 10**9 + nanoseconds


def is_rectified(topic: str) -> bool:
    """Whether an image topic is rectified, which by ROS convention its name says."""
    return any(word in ("rect", "rectified") for word in topic.lower().replace("/", "_").split("_"))


def decode_image(message: Any) -> tuple[np.ndarray, bool]:
    """`Frame.image` and `Frame.rgb` from an Image or CompressedImage of colour, grey or infrared."""
    if not hasattr(message, "format"):
        pixels, encoding = _raw(message)
        return as_image(_to_colour(pixels, encoding)), encoding.rgb
    pixels = decode_file(memoryview(message.data))
    source, _, packing = message.format.lower().partition(";")
    if source.startswith("bayer_") and pixels.ndim == 2:
        pixels = _to_colour(pixels, _encoding(source))
    # The format's last word is the order in which the channels went into the codec.
    return as_image(pixels), packing.endswith(("rgb8", "rgb16"))


def decode_depth(message: Any) -> np.ndarray:
    """`Frame.depth` from an Image, or a CompressedImage of the `compressed` or `compressedDepth` transport."""
    if not hasattr(message, "format"):
        return as_depth(_raw(message)[0])
    data = memoryview(message.data)
    source, _, packing = message.format.lower().partition(";")
    if "compresseddepth" not in packing:
        return as_depth(decode_file(data))
    payload = data[_DEPTH_HEADER.size :]
    values = as_depth(decode_rvl(payload) if "rvl" in packing else decode_file(payload))
    if source != "32fc1":
        return values
    _, scale, offset = _DEPTH_HEADER.unpack_from(data)
    with np.errstate(all="ignore"):  # what is not finite is a hole
        metres = np.float32(scale) / (values - np.float32(offset))
    metres[values == 0] = np.nan
    return metres


def decode_camera(info: Any, *, rectified: bool, width: int | None = None) -> Camera | None:
    """The camera of a CameraInfo, or None when it is missing or all zero, as before calibration.

    width: of the image. If the calibration has another, the intrinsics are scaled to it.
    """
    if info is None:
        return None
    raw, projection, distortion = (info.K, info.P, info.D) if hasattr(info, "K") else (info.k, info.p, info.d)
    if rectified and any(projection[:2]):
        fx, fy, cx, cy = (float(projection[index]) for index in (0, 5, 2, 6))
    else:
        fx, fy, cx, cy = (float(raw[index]) for index in (0, 4, 2, 5))
    if fx == 0 and fy == 0:
        return None
    terms = () if rectified or not any(distortion) else tuple(map(float, distortion))
    if terms and info.distortion_model not in _LENS_MODELS:
        raise InputError(f"the distortion model {info.distortion_model!r} is not supported; use a rectified topic")
    cx, cy = cx - info.roi.x_offset, cy - info.roi.y_offset
    calibrated_width = info.roi.width or info.width
    if width and calibrated_width and width != calibrated_width:
        scale = width / calibrated_width
        fx, fy, cx, cy = fx * scale, fy * scale, (cx + 0.5) * scale - 0.5, (cy + 0.5) * scale - 0.5
    return Camera(fx, fy, cx, cy, terms)


def decode_frame(matched: Matched, *, rectified: bool, warn: Callable[[str], object]) -> Frame:
    """The frame of matched messages. A bad image or camera_info raises; bad depth is left out, with a warning."""
    image, rgb = decode_image(matched.image)
    camera = decode_camera(matched.info, rectified=rectified, width=image.shape[1])
    depth = None
    if matched.depth is not None:
        try:
            depth = decode_depth(matched.depth)
        except InputError as error:
            warn(f"going on without depth: {error}")
    return Frame(image, matched.stamp, depth, camera, rgb)


def _encoding(name: str) -> _Encoding:
    if name.lower() not in _ENCODINGS:
        raise InputError(f"the image encoding {name!r} is not supported")
    return _ENCODINGS[name.lower()]


def _raw(message: Any) -> tuple[np.ndarray, _Encoding]:
    encoding = _encoding(message.encoding)
    width, height, step, size = message.width, message.height, message.step, len(message.data)
    check_image_size(width, height)
    dtype = np.dtype(encoding.dtype).newbyteorder(">" if message.is_bigendian else "<")
    pixel_bytes = dtype.itemsize * encoding.channels
    if step < width * pixel_bytes:
        raise InputError(
            f"the image's step is {step}, but {width} {message.encoding} pixels take {width * pixel_bytes}"
        )
    if size != step * height:
        raise InputError(f"the image is cut off or its step is wrong: {size} bytes for {height} rows of step {step}")
    shape, strides = (height, width, encoding.channels), (step, pixel_bytes, dtype.itemsize)
    pixels = np.ndarray(shape, dtype, message.data, strides=strides)
    if not dtype.isnative or step % dtype.itemsize:  # OpenCV takes neither
        pixels = pixels.astype(encoding.dtype)
    return pixels[..., 0] if encoding.channels == 1 else pixels, encoding


def _to_colour(pixels: np.ndarray, encoding: _Encoding) -> np.ndarray:
    if encoding.to_bgr is None:
        return pixels
    try:
        return cv2.cvtColor(pixels, encoding.to_bgr)
    except cv2.error as error:
        raise InputError(f"a Bayer or YUV image cannot be {pixels.shape[1]}x{pixels.shape[0]}") from error
