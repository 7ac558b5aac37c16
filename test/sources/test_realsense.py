"""Bags laid out as librealsense's ros_writer.cpp writes them."""

import struct

import numpy as np
import pytest
from sources.recordings import flat, info, noise, raw, write_bag

from facs_au.frame import Camera
from facs_au.sources import SourceOptions, open_source
from facs_au.sources.presets import Topics

COLOUR, DEPTH = "/device_0/sensor_1/Color_0", "/device_0/sensor_0/Depth_0"
LEFT, RIGHT = "/device_0/sensor_0/Infrared_1", "/device_0/sensor_0/Infrared_2"
LENS = (-0.05, 0.06, 0.0, 0.001, -0.02)
STREAMS = {
    DEPTH: (flat(4000, (48, 64), np.uint16), "mono16", info(380, model="Brown Conrady")),
    LEFT: (noise((48, 64), seed=1), "8UC1", info(381, model="Brown Conrady")),
    RIGHT: (noise((48, 64), seed=2), "8UC1", info(382, model="Brown Conrady")),
    COLOUR: (noise((48, 64, 3)), "rgb8", info(600, distortion=LENS, model="Inverse Brown Conrady")),
}


def sdk_bag(folder, streams, *, new, unit_m=0.001):
    """Older SDKs record the depth unit as an option of the sensor, and newer ones append it to each image."""
    entries = [] if new else [("/device_0/sensor_0/option/Depth Units/value", None, unit_m)]
    for stream in streams:
        STREAMS[stream][2].frame_id = ""
        entries.append((f"{stream}/info/camera_info", None, STREAMS[stream][2]))
    for index in range(3):
        for stream in streams:
            image = raw(*STREAMS[stream][:2])
            image.frame_id, image.trailer = ("1", struct.pack("<f", unit_m * (stream == DEPTH))) if new else ("0", b"")
            entries.append((f"{stream}/image/data", index / 30, image))
    return write_bag(folder, "ros1-lz4", entries)


@pytest.mark.parametrize("new", [False, True])
def test_colour_is_read_with_its_own_intrinsics_and_without_the_unregistered_depth(tmp_path, caplog, new):
    frames = list(open_source(sdk_bag(tmp_path, STREAMS, new=new)))
    assert len(frames) == 3 and "no depth is registered" in caplog.text
    for frame in frames:
        assert (frame.image == STREAMS[COLOUR][0]).all() and frame.depth is None
        assert frame.camera == Camera(600, 600, 31.5, 23.5, LENS)


@pytest.mark.parametrize("new", [False, True])
@pytest.mark.parametrize("unit_m", [0.001, 0.000125])
def test_the_left_infrared_image_has_depth_in_the_recorded_unit(tmp_path, new, unit_m):
    frames = list(open_source(sdk_bag(tmp_path, (DEPTH, LEFT, RIGHT), new=new, unit_m=unit_m)))
    assert len(frames) == 3
    for frame in frames:
        assert (frame.image == STREAMS[LEFT][0]).all() and frame.camera.fx == 381
        assert frame.depth[0, 0] / (1000 if frame.depth.dtype == np.uint16 else 1) == pytest.approx(4000 * unit_m)


def test_the_right_infrared_image_has_no_depth(tmp_path):
    options = SourceOptions(topics=Topics(f"{RIGHT}/image/data"))
    frames = list(open_source(sdk_bag(tmp_path, STREAMS, new=True), options))
    assert [(frame.depth, frame.camera.fx) for frame in frames] == [(None, 382)] * 3
