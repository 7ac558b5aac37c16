"""Input from a bag or video, at its own pace or at the pipeline's, whichever is slower."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from facs_au.errors import InputError, SettingsError
from facs_au.frame import Frame, ImageHeader
from facs_au.live.node import POLL_S, Link, Node
from facs_au.live.options import Options
from facs_au.live.streams import Moment
from facs_au.live.wire import nanoseconds
from facs_au.sources import Source, SourceOptions, open_source
from facs_au.sources.decode import stamp_ns_of
from facs_au.sources.presets import Topics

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


def _header(frame: Frame) -> ImageHeader:
    header = frame.header or ImageHeader(nanoseconds(frame.stamp), FRAME_ID)
    return header._replace(stamp_ns=max(header.stamp_ns, 0))


class Player:
    """A `Moment` with a frame for each image of a recording. It ends when the last one is through the pipeline.

    last: the topic at the pipeline's end, if another node publishes it. Its messages are the receipts.
    """

    def __init__(self, node: Node, options: Options, last: str) -> None:
        self._node, self._last = node, last and node.resolve(last)
        self._source = open_recording(options)
        self._speed = 0 if self._source.live else options.speed  # a camera keeps its own pace
        self._done = options.done
        self._on_the_way: deque[int] = deque()
        self._receipt = threading.Condition()
        self._receipts: Link | None = None
        node.report(lambda: {"dropped": 0, "recording": options.recording})

    def __iter__(self) -> Iterator[Moment]:
        self._wait_for_pipeline()
        time.sleep(GRACE_S + self._node.RESEND_S)  # a subscriber's announcement may have to be sent again too
        try:
            for frame in self._paced():
                header = _header(frame)
                self._admit(header.stamp_ns)
                if not self._node.running:
                    return
                yield Moment(header, frame.stamp, frame)
        except InputError as error:
            self._drain()
            raise InputError(f"incomplete: {error}") from error
        self._drain()
        if self._done and self._node.running and not self._on_the_way:
            Path(self._done).touch()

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
        node = self._node
        while self._last and node.running and not (self._receipts and self._receipts.connections):
            if not self._receipts and (kind := node.topics().get(self._last)):
                self._receipts = node.subscribe(self._last, kind, self._tick_off)
            time.sleep(POLL_S)

    def _admit(self, stamp: int) -> None:
        if self._receipts is None:
            return
        with self._receipt:
            has_room = self._receipt.wait_for(lambda: len(self._on_the_way) < ON_THE_WAY, PATIENCE_S)
            self._on_the_way.append(stamp)
        if not has_room:
            self._wait_for_pipeline()

    def _tick_off(self, message: Any) -> None:
        with self._receipt:
            if (stamp := stamp_ns_of(message)) in self._on_the_way:
                while self._on_the_way.popleft() != stamp:
                    pass
                self._receipt.notify()

    def _drain(self) -> None:
        self._node.wait_until(lambda: not self._on_the_way, DRAIN_S)
        time.sleep(GRACE_S + self._node.RESEND_S)  # a subscriber's announcement may have to be sent again too
