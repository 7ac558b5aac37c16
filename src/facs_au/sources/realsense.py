"""What sets the bags of the RealSense Viewer and SDK apart from a ROS driver's. See ros_writer.cpp in librealsense."""

import re
import struct

from facs_au.sources.unfinished import Record

DEFAULT_DEPTH_UNIT_M = 0.001
_STREAM = re.compile(r"(/device_\d+)(/sensor_\d+)/([A-Za-z]+_\d+)/(?:image/data|info/camera_info)")
_UINT32, _FLOAT32 = struct.Struct("<I"), struct.Struct("<f")


def sdk_frame(topic: str) -> str | None:
    """A frame for an SDK topic. The SDK writes its format's version where every stream's frame_id should be."""
    if not (match := _STREAM.fullmatch(topic)):
        return None
    device, _, stream = match.groups()
    return f"{device[1:]}/{'Depth_0' if stream in ('Infrared_0', 'Infrared_1') else stream}"


def depth_unit_topics(depth_topic: str) -> list[str]:
    """Where the sensor's metres per depth step are recorded, by newer and by older SDKs."""
    match = _STREAM.fullmatch(depth_topic)
    return [f"{match[1]}{match[2]}/option/Depth{gap}Units/value" for gap in "_ "] if match else []


def split_depth_unit(record: Record) -> tuple[Record, float]:
    """A standard ROS 1 message, and the metres per depth step that newer SDKs append to an Image, or else 0."""
    if not (record.topic.endswith("/image/data") and _STREAM.fullmatch(record.topic)):
        return record, 0.0
    data, end = record.data, 0
    for fixed_bytes in (12, 8, 5):  # before each field of variable length: frame_id, encoding, data
        end += fixed_bytes + _UINT32.size
        end += int.from_bytes(data[end - _UINT32.size : end], "little")
    if len(data) != end + _FLOAT32.size:
        return record, 0.0
    return record._replace(data=data[:end]), _FLOAT32.unpack_from(data, end)[0]
