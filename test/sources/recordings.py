"""Messages, bags and videos with known content, for the tests of the readers and of the command."""

import struct
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

EPOCH = 1_700_000_000
BAG_FORMATS = ("ros1", "ros1-lz4", "ros1-bz2", "sqlite3", "mcap", "mcap-zstd")
PACKED_FORMATS = ("sqlite3-file", "sqlite3-message", "mcap-file", "mcap-message")  # `ros2 bag --compression-mode`


def noise(shape, dtype=np.uint8, seed=0):
    return np.random.default_rng(seed).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def flat(value, shape=(48, 64, 3), dtype=np.uint8):
    return np.full(shape, value, dtype)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(path.suffix, pixels))
    return path


def encoded(suffix, pixels):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def raw(pixels, encoding, *, padding=0, big_endian=False):
    height, width = pixels.shape[:2]
    ordered = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"), order="C")
    rows = np.pad(ordered.reshape(height, -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=0xAB)
    return SimpleNamespace(
        height=height, width=width, encoding=encoding, is_bigendian=big_endian, step=rows.shape[1], data=rows.tobytes()
    )


def compressed(form, data):
    return SimpleNamespace(format=form, data=data)


def info(fx=500.0, *, width=64, height=48, projected_fx=None, distortion=(), model="plumb_bob", roi=(0, 0, 0, 0)):
    cx, cy = ((width - 1) / 2, (height - 1) / 2) if fx else (0.0, 0.0)
    px = fx if projected_fx is None else projected_fx
    return SimpleNamespace(
        width=width,
        height=height,
        distortion_model=model,
        D=tuple(distortion),
        K=(fx, 0, cx, 0, fx, cy, 0, 0, 1),
        R=(1, 0, 0, 0, 1, 0, 0, 0, 1),
        P=(px, 0, cx, 0, 0, px, cy, 0, 0, 0, 1, 0),
        binning_x=0,
        binning_y=0,
        roi=SimpleNamespace(**dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))),
    )


def rvl(depth):
    """The RVL code of a depth image, made one pixel at a time."""
    pixels, numbers, at, previous = depth.ravel().view(np.int16).tolist(), [], 0, 0
    while at < len(pixels):
        first = next((i for i in range(at, len(pixels)) if pixels[i]), len(pixels))
        end = next((i for i in range(first, len(pixels)) if not pixels[i]), len(pixels))
        numbers += [first - at, end - first]
        for pixel in pixels[first:end]:
            step, previous = pixel - previous, pixel
            numbers.append(2 * step if step >= 0 else -2 * step - 1)
        at = end
    digits = ""
    for number in numbers:
        *more, last = (int(digit) for digit in reversed(f"{number:o}"))
        digits += "".join(f"{digit + 8:x}" for digit in more) + str(last)
    words = [int(digits[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(digits), 8)]
    return struct.pack(f"<II{len(words)}I", depth.shape[1], depth.shape[0], *words)


def write_bag(folder, form, entries, frames=None):
    """entries: (topic, seconds after EPOCH or None for no stamp, message), in the order of recording.

    frames: the frame_id by topic, where it is not "camera".
    A message may also be a float, or have `frame_id`, or bytes to append as `trailer`.
    """
    is_ros1 = form.startswith("ros1")
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
    path = folder / ("recording.bag" if is_ros1 else "recording")
    if is_ros1:
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 30_000
        if "-" in form:
            writer.set_compression(writer.CompressionFormat[form[5:].upper()])
    else:
        plugin, _, mode = form.upper().replace("ZSTD", "STORAGE").partition("-")
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[plugin])
        if mode:
            writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    serialize, connections = store.serialize_ros1 if is_ros1 else store.serialize_cdr, {}
    with writer:
        for index, (topic, seconds, fields) in enumerate(entries):
            message = _typed(store.types, is_ros1, fields, seconds, (frames or {}).get(topic, "camera"))
            data = bytes(serialize(message, message.__msgtype__)) + getattr(fields, "trailer", b"")
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=store)
            writer.write(connections[topic], EPOCH * 10**9 + index * 10**7, data)
    return path


def _typed(types, is_ros1, message, seconds, frame_id):
    if isinstance(message, float):
        return types["std_msgs/msg/Float32"](message)
    stamp = (0, 0) if seconds is None else divmod(EPOCH * 10**9 + round(seconds * 1e9), 10**9)
    time = types["builtin_interfaces/msg/Time"](*stamp)
    header = types["std_msgs/msg/Header"](*[0] * is_ros1, time, getattr(message, "frame_id", frame_id))
    fields = {name: value for name, value in vars(message).items() if name not in ("frame_id", "trailer")}
    if "data" in fields:
        kind = types["sensor_msgs/msg/CompressedImage" if "format" in fields else "sensor_msgs/msg/Image"]
        return replace(kind(header=header, **fields), data=np.frombuffer(message.data, np.uint8))
    matrices = {name if is_ros1 else name.lower(): np.array(fields.pop(name), float) for name in "DKRP"}
    fields["roi"] = types["sensor_msgs/msg/RegionOfInterest"](do_rectify=False, **vars(message.roi))
    return types["sensor_msgs/msg/CameraInfo"](header=header, **fields, **matrices)


def write_video(path, images, milliseconds=None, *, rotation=0, flips=(), aspect=None, codec="mpeg4", layout="yuv420p"):
    """A video whose index comes first, so that it still opens when it is cut."""
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
        stream = container.add_stream(codec, rate=25, options={"qmax": "3"} if codec == "mpeg4" else {})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        stream.codec_context.pix_fmt = layout
        if milliseconds:
            stream.codec_context.time_base = Fraction(1, 1000)
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        if rotation or flips:
            stream.set_display_rotation(rotation, **dict.fromkeys(flips, True))
        for index, image in enumerate(images):
            picture = av.VideoFrame.from_ndarray(image, "bgr24" if image.ndim == 3 else layout)
            picture.pts = milliseconds[index] if milliseconds else index
            picture.time_base = Fraction(1, 1000 if milliseconds else 25)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    return path


def with_latin1_tags(mp4):
    data = mp4.read_bytes()
    assert b"VideoHandler" in data and b"Lavf" in data
    mp4.write_bytes(data.replace(b"VideoHandler", b"Vid\xe9oHandler").replace(b"Lavf", b"L\xe4vf"))
    return mp4
