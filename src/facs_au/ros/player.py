"""Input from a bag or video, at its own pace or at the pipeline's, whichever is slower."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

import rospy
from std_msgs.msg import Header

from facs_au.errors import InputError, SettingsError
from facs_au.frame import Frame
from facs_au.ros.health import Health
from facs_au.ros.options import Options
from facs_au.ros.plumbing import subscribe, wait_until
from facs_au.ros.streams import Moment, Stream
from facs_au.sources import Source, SourceOptions, open_source
from facs_au.sources.presets import Topics
from facs_au.sources.source import log

FRAME_ID = "camera_rgb_optical_frame"  # for images that come without a header
ON_THE_WAY = 8  # frames that the later nodes may be behind
PATIENCE_S = 1.0  # for one of them to come through; a killed node takes its frames with it
DRAIN_S = 30.0
MAX_PAUSE_S = 1.0  # a longer gap in the recording is cut short
GRACE_S = 1.0  # for subscribers that wait for a topic to exist, as rostopic does, and at the end for the last message


def open_recording(options: Options) -> Source:
    if options.bag and options.video:
        raise SettingsError("give bag or video, not both")
    topics = Topics(options.rgb or None, options.depth or None, options.camera_info or None)
    if options.video and (options.camera or any(topics)):
        raise SettingsError("camera, rgb, depth and camera_info name topics, and a video has none")
    return open_source(options.recording, SourceOptions(preset=options.camera or None, topics=topics))


def _header(frame: Frame) -> Header:
    """ROS 1 has no time before 0."""
    if frame.header is None:
        return Header(stamp=rospy.Time.from_sec(max(frame.stamp, 0.0)), frame_id=FRAME_ID)
    return Header(stamp=rospy.Time(*divmod(max(frame.header.stamp_ns, 0), 10**9)), frame_id=frame.header.frame_id)


class _ToHealth(logging.Handler):
    def __init__(self, health: Health) -> None:
        super().__init__(logging.WARNING)
        self._health = health

    def emit(self, record: logging.LogRecord) -> None:
        self._health.warn(record.getMessage())


class Player:
    """A `Moment` with a frame for each image of a recording. It ends when the last one is through the pipeline.

    last: the stream at the pipeline's end, if another node publishes it. Its messages are the receipts.
    """

    def __init__(self, options: Options, health: Health, last: Stream[Any] | None) -> None:
        log.addHandler(_ToHealth(health))
        self._source = open_recording(options)
        self._speed = options.speed
        self._on_the_way: deque[Any] = deque()
        self._receipt = threading.Condition()
        self._receipts = subscribe(last.topic, last.message_type, self._tick_off) if last else None
        health.report(lambda: {"dropped": 0, "recording": options.recording})

    def __iter__(self) -> Iterator[Moment]:
        self._wait_for_pipeline()
        time.sleep(GRACE_S)
        try:
            for frame in self._paced():
                header = _header(frame)
                self._admit(header.stamp)
                if rospy.is_shutdown():
                    return
                yield Moment(header, frame.stamp, frame)
        except InputError as error:
            self._drain()
            raise InputError(f"incomplete: {error}") from error
        self._drain()

    def _paced(self) -> Iterator[Frame]:
        due, previous = 0.0, None
        for frame in self._source:
            if previous is not None and self._speed:
                due += min(max(frame.stamp - previous, 0.0), MAX_PAUSE_S) / self._speed
            now, previous = time.monotonic(), frame.stamp
            due = max(due, now)  # lost time is not made up for
            time.sleep(due - now)
            yield frame

    def _wait_for_pipeline(self) -> None:
        if self._receipts is not None:
            wait_until(self._receipts.get_num_connections)

    def _admit(self, stamp: Any) -> None:
        if self._receipts is None:
            return
        with self._receipt:
            has_room = self._receipt.wait_for(lambda: len(self._on_the_way) < ON_THE_WAY, PATIENCE_S)
            self._on_the_way.append(stamp)
        if not has_room:
            self._wait_for_pipeline()

    def _tick_off(self, message: Any) -> None:
        with self._receipt:
            if message.header.stamp in self._on_the_way:
                while self._on_the_way.popleft() != message.header.stamp:
                    pass
                self._receipt.notify()

    def _drain(self) -> None:
        wait_until(lambda: not self._on_the_way, DRAIN_S)
        time.sleep(GRACE_S)
