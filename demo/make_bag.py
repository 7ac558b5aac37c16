"""Render demo.bag: `python demo/make_bag.py RIGS PORTRAITS`. Its face is the average of all the portraits."""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore

from facs_au.common.files import replacing
from facs_au.datasets.render.acting import blend, with_eyes_shut
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import KINECT, Scene, render
from facs_au.datasets.render.studio import Studio
from facs_au.sources.presets import load_preset

FPS, START_NS, FARTHEST_MM = 30, 1_700_000_000 * 10**9, 1200
REST = Expression()
SCRIPT = {  # seconds: the face by then
    0.0: REST,
    1.0: REST,
    1.4: Expression({12: 0.7, 6: 0.5}, jaw=0.08, lips_cm=0.3),
    2.1: Expression({12: 0.7, 6: 0.5}, jaw=0.08, lips_cm=0.3),
    2.5: REST,
    2.9: Expression({1: 0.8, 2: 0.7, 5: 0.7}, jaw=0.45),
    3.5: Expression({1: 0.8, 2: 0.7, 5: 0.7}, jaw=0.45),
    3.9: REST,
    4.3: Expression({4: 0.8, 7: 0.5, 15: 0.6, 17: 0.5}, seal=1),
    4.9: Expression({4: 0.8, 7: 0.5, 15: 0.6, 17: 0.5}, seal=1),
    5.3: REST,
    6.0: REST,
}
BLINKS = np.array([0.6, 5.6])
STORE = get_typestore(Stores.ROS1_NOETIC)


def message(kind, **fields):
    return STORE.types[kind.replace("/", "/msg/")](**fields)


def messages(frame, index, stamp_ns):
    time = message("builtin_interfaces/Time", sec=stamp_ns // 10**9, nanosec=stamp_ns % 10**9)
    header = message("std_msgs/Header", seq=index, stamp=time, frame_id="camera_rgb_optical_frame")
    topics, (height, width) = load_preset("kinect1"), frame.depth.shape
    matrix = np.array([[KINECT.fx, 0, KINECT.cx], [0, KINECT.fy, KINECT.cy], [0, 0, 1]])
    whole = message("sensor_msgs/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False)
    lens = {"D": np.zeros(5), "K": matrix.ravel(), "R": np.eye(3).ravel(), "P": np.c_[matrix, [0, 0, 0]].ravel()}
    shape = {"height": height, "width": width, "binning_x": 0, "binning_y": 0, "roi": whole}
    info = message("sensor_msgs/CameraInfo", header=header, distortion_model="plumb_bob", **lens, **shape)
    # Half-size depth without the wall keeps the bag small.
    depth = cv2.resize(frame.depth * (frame.depth < FARTHEST_MM), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_NEAREST)
    png = np.r_[np.zeros(12, np.uint8), cv2.imencode(".png", depth, [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]]
    jpeg = cv2.imencode(".jpg", frame.image, [cv2.IMWRITE_JPEG_QUALITY, 70, cv2.IMWRITE_JPEG_OPTIMIZE, 1])[1]
    picture = "sensor_msgs/CompressedImage"
    return {
        topics.camera_info[0]: info,
        f"{topics.depth[0]}/compressedDepth": message(
            picture, header=header, format="16UC1; compressedDepth png", data=png
        ),
        f"{topics.rgb[0]}/compressed": message(picture, header=header, format="bgr8; jpeg compressed bgr8", data=jpeg),
    }


def main(rigs, portraits):
    studio, rng = Studio(Path(rigs), Path(portraits)), np.random.default_rng(0)
    avatar, faces = studio.likeness(studio.portraits, rng), list(SCRIPT.values())
    scene, connections = Scene(position_m=(0, 0, 0.55), noise=0.5, setting=3), {}
    with replacing(Path(__file__).with_name("demo.bag")) as path, Writer(path) as bag:
        for index in range(round(max(SCRIPT) * FPS)):
            seconds, stamp_ns = index / FPS, START_NS + index * 10**9 // FPS
            key, share = divmod(np.interp(seconds, list(SCRIPT), range(len(faces))), 1)
            closure = np.clip(1.3 - abs(seconds - BLINKS).min() / 0.1, 0, 1)
            expression = with_eyes_shut(blend(faces[int(key)], faces[int(key) + 1], share), closure)
            angles = 0.08 * np.sin(1.7 * seconds), 0.3 * np.sin(1.05 * seconds), 0.05 * np.sin(0.8 * seconds)
            frame = render(avatar, expression, replace(scene, angles=angles), rng).frame
            for topic, content in messages(frame, index, stamp_ns).items():
                if topic not in connections:
                    connections[topic] = bag.add_connection(topic, content.__msgtype__, typestore=STORE)
                bag.write(connections[topic], stamp_ns, STORE.serialize_ros1(content, content.__msgtype__))


if __name__ == "__main__":
    main(*sys.argv[1:])
