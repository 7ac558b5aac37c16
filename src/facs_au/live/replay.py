"""Plays a recording to the live nodes as a camera would, on simulated time, and waits for each image's results."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from facs_au.analyzer import Face
from facs_au.errors import FacsAuError
from facs_au.frame import Frame, ImageHeader
from facs_au.live.node import Node
from facs_au.live.player import FRAME_ID, GRACE_S
from facs_au.live.streams import STREAMS
from facs_au.live.upstream import Upstream
from facs_au.live.wire import Fields, image_fields, nanoseconds

ANSWER_S = 60.0
START_S = 300.0
_NO_DEPTH = np.zeros((48, 64), np.uint16)  # all holes; without a message, an image would take its neighbour's depth
_ENCODINGS = {"uint8": "mono8", "uint16": "16UC1", "float32": "32FC1", "float64": "64FC1"}


class Replay:
    """Publishes under `replay/`. With one image on its way at a time, no node has a reason to drop any."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._clock = node.publisher("/clock", "rosgraph_msgs/Clock", 1, latch=True)
        kinds = {"camera_info": "CameraInfo", "depth": "Image", "image": "Image"}
        self._camera = [node.publisher(f"replay/{name}", f"sensor_msgs/{kind}") for name, kind in kinds.items()]
        self._shift_s, self._last_ns = 0.0, 0
        with self._deadline(START_S):
            self._moments = iter(Upstream(node, STREAMS, lossless=True))
            node.wait_until(lambda: all(publisher.connections for publisher in self._camera))
        time.sleep(GRACE_S)

    def process(self, frame: Frame) -> tuple[list[Face], float]:
        """The frame's faces, and the seconds from publishing it to the last of their results."""
        header = ImageHeader(self._stamp_ns(frame.stamp), FRAME_ID)
        depth = _NO_DEPTH if frame.depth is None else frame.depth
        messages = _info(header, frame), _image(header, depth), _image(header, frame.image, rgb=frame.rgb)
        self._clock.publish({"clock": header.stamp_ns})
        with self._deadline(ANSWER_S):
            started = time.perf_counter()
            for publisher, message in zip(self._camera, messages, strict=True):
                publisher.publish(message)
            moment = next((each for each in self._moments if each.header == header), None)
            latency_s = time.perf_counter() - started
        if moment is None:
            raise FacsAuError(f"the nodes gave no answer to the image at {frame.stamp:.3f} s, so no report is written")
        return [Face(*results) for results in zip(*(moment[stream] for stream in STREAMS), strict=True)], latency_s

    def _stamp_ns(self, seconds: float) -> int:
        """The recording's own, moved on wherever it would be zero, which means unknown, or would not advance."""
        if nanoseconds(seconds + self._shift_s) <= self._last_ns:
            self._shift_s = self._last_ns / 1e9 + 1 / 30 - seconds
        self._last_ns = nanoseconds(seconds + self._shift_s)
        return self._last_ns

    @contextmanager
    def _deadline(self, seconds: float) -> Iterator[None]:
        """Stops the node if the block lasts longer, which ends every wait."""
        timer = threading.Timer(seconds, self._node.stop)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()


def _image(header: ImageHeader, pixels: np.ndarray, *, rgb: bool = False) -> Fields:
    if pixels.ndim == 2:
        return image_fields(header, pixels, _ENCODINGS[pixels.dtype.name])
    return image_fields(header, pixels, ("rgb" if rgb else "bgr") + ("a8" if pixels.shape[2] == 4 else "8"))


def _info(header: ImageHeader, frame: Frame) -> Fields:
    """All zero for a camera that is not known, as from a driver before calibration."""
    info = {"header": header, "height": frame.image.shape[0], "width": frame.image.shape[1]}
    if camera := frame.camera:
        info["k"], info["d"] = [camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1], camera.distortion
        info["distortion_model"] = "plumb_bob" if len(camera.distortion) <= 5 else "rational_polynomial"
    return info
