"""Plays a recording to the live nodes as a camera would, on simulated time, and waits for each image's results."""

import threading
import time
from collections.abc import Iterator

import numpy as np
import rospy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from facs_au.analyzer import Face
from facs_au.errors import FacsAuError
from facs_au.frame import Frame
from facs_au.ros.health import Health
from facs_au.ros.player import FRAME_ID, GRACE_S
from facs_au.ros.plumbing import publish, wait_until
from facs_au.ros.streams import ACTIVATION, FEATURES, INTENSITY, LANDMARKS, Moment
from facs_au.ros.upstream import Upstream

ANSWER_S = 60.0
START_S = 300.0
STREAMS = (LANDMARKS, FEATURES, INTENSITY, ACTIVATION)  # in the order of `Face`'s fields
_NO_DEPTH = np.zeros((48, 64), np.uint16)  # all holes; without a message, an image would take its neighbour's depth
_ENCODINGS = {"uint8": "mono8", "uint16": "16UC1", "float32": "32FC1", "float64": "64FC1"}


class Replay:
    """Publishes under `replay/`. With one image on its way at a time, no node has a reason to drop any."""

    def __init__(self, health: Health) -> None:
        self._clock = rospy.Publisher("/clock", Clock, queue_size=1, latch=True)
        self._camera = [
            rospy.Publisher(f"replay/{name}", kind, tcp_nodelay=True, queue_size=10)
            for name, kind in (("camera_info", CameraInfo), ("depth", Image), ("image", Image))
        ]
        self._shift_s, self._last = 0.0, rospy.Time()
        upstream = Upstream(STREAMS, health, lossless=True)
        self._moments: Iterator[Moment] = iter(upstream)
        with _Deadline(START_S):
            upstream.wait_for_publishers()
            wait_until(lambda: all(publisher.get_num_connections() for publisher in self._camera))
        time.sleep(GRACE_S)

    def process(self, frame: Frame) -> tuple[list[Face], float]:
        """The frame's faces, and the seconds from publishing it to the last of their results."""
        header = Header(stamp=self._stamp(frame.stamp), frame_id=FRAME_ID)
        depth = _NO_DEPTH if frame.depth is None else frame.depth
        messages = _info(header, frame), _image(header, depth), _image(header, frame.image, rgb=frame.rgb)
        publish(self._clock, Clock(header.stamp))
        with _Deadline(ANSWER_S):
            started = time.perf_counter()
            for publisher, message in zip(self._camera, messages, strict=True):
                publish(publisher, message)
            moment = next((each for each in self._moments if each.header.stamp == header.stamp), None)
            latency_s = time.perf_counter() - started
        if moment is None:
            raise FacsAuError(f"the nodes gave no answer to the image at {frame.stamp:.3f} s, so no report is written")
        return [Face(*results) for results in zip(*(moment[stream] for stream in STREAMS), strict=True)], latency_s

    def _stamp(self, seconds: float) -> rospy.Time:
        """The recording's own, moved on wherever it would be zero, which means unknown, or would not advance."""
        if rospy.Time.from_sec(max(seconds + self._shift_s, 0)) <= self._last:
            self._shift_s = self._last.to_sec() + 1 / 30 - seconds
        self._last = rospy.Time.from_sec(seconds + self._shift_s)
        return self._last


class _Deadline(threading.Timer):
    """Shuts the node down if the block lasts longer, which ends every wait."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds, rospy.signal_shutdown, ["the pipeline does not answer"])

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self.cancel()


def _image(header: Header, pixels: np.ndarray, *, rgb: bool = False) -> Image:
    height, width = pixels.shape[:2]
    if pixels.ndim == 2:
        encoding = _ENCODINGS[pixels.dtype.name]
    else:
        encoding = ("rgb" if rgb else "bgr") + ("a8" if pixels.shape[2] == 4 else "8")
    return Image(header, height, width, encoding, False, pixels.nbytes // height, pixels.tobytes())


def _info(header: Header, frame: Frame) -> CameraInfo:
    """All zero for a camera that is not known, as from a driver before calibration."""
    info = CameraInfo(header=header, height=frame.image.shape[0], width=frame.image.shape[1])
    if camera := frame.camera:
        info.K, info.D = [camera.fx, 0, camera.cx, 0, camera.fy, camera.cy, 0, 0, 1], camera.distortion
        info.distortion_model = "plumb_bob" if len(camera.distortion) <= 5 else "rational_polynomial"
    return info
