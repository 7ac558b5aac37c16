"""Input from a camera driver's topics."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

from facs_au.errors import InputError
from facs_au.frame import Frame, ImageHeader
from facs_au.live.feed import IMAGES, INFOS, SILENT_S, Feed
from facs_au.live.inbox import Inbox
from facs_au.live.node import Node
from facs_au.live.options import Options
from facs_au.live.streams import Moment
from facs_au.live.wire import nanoseconds
from facs_au.sources.decode import decode_frame, is_rectified, stamp_ns_of, stamp_of
from facs_au.sources.registration import without_unregistered_depth
from facs_au.sources.sync import MAX_WAIT_S, Matched, Synchronizer

WATCH_S = 0.25
REPLAYED = "FACS_AU_REPLAY" in os.environ  # replay_eval.launch sets it
DEPTH_WAIT_S = 30.0 if REPLAYED else MAX_WAIT_S
PIPELINE_WAIT_S = 10.0
CLIPPED_SHARE = 0.05
MAX_GAPS, GAPS_AMONG = 3, 100


class CameraInput:
    """A `Moment` with a frame for each image that there is time for.

    It subscribes and reports silent topics from the moment that it is made, while the nodes are still loading.
    last: the topic at the pipeline's end, if another node publishes it.
    Reading starts, with the newest image, once that is advertised, so that no image goes only half way.
    """

    def __init__(self, node: Node, options: Options, last: str) -> None:
        topics, self._trust_depth = options.camera_topics(), bool(options.depth)
        self._node, self._last = node, last
        self._reading = False
        self._lock = threading.Lock()
        self._sync = Synchronizer(depth=bool(topics.depth), info=bool(topics.camera_info))
        self._inbox: Inbox[Matched] = Inbox()
        self._image_came = self._without_images = time.monotonic()
        self._info_came, self._discovered = -math.inf, time.monotonic() + node.RESEND_S  # when all topics are known
        self._sequence: int | None = None
        self._missed = self._skipped = 0
        self._gaps: deque[bool] = deque(maxlen=GAPS_AMONG)
        self._info = Feed(node, topics.camera_info, INFOS, self._add_info)
        self._depth = Feed(node, topics.depth, IMAGES, self._add_depth)
        self._rgb = Feed(node, topics.rgb, IMAGES, self._add_image)
        self._watch()
        node.every(WATCH_S, self._watch)
        node.report(self._status)

    def __iter__(self) -> Iterator[Moment]:
        node = self._node
        if self._last:
            node.wait_until(lambda: node.resolve(self._last) in node.topics(), PIPELINE_WAIT_S)
        self._reading, dropped = True, 0
        while node.running:
            matched = self._inbox.take()
            if matched is None:
                self._stop_waiting()
                continue
            if self._inbox.dropped > dropped:
                dropped = self._inbox.dropped
                self._node.warn(f"frames come faster than they can be processed; {dropped} dropped so far")
            stamp_ns = stamp_ns_of(matched.image) or nanoseconds(matched.stamp)
            moment = Moment(ImageHeader(stamp_ns, matched.image.header.frame_id), matched.stamp)
            try:
                moment.frame = self._decode(matched)
            except InputError as error:
                self._skipped += 1
                self._node.warn(f"skipping a frame of {self._rgb.topic}: {error}")
            else:
                yield moment

    def _decode(self, matched: Matched) -> Frame:
        topic, warn = self._rgb.topic, self._node.warn
        if not self._trust_depth:  # which the user has named
            matched = without_unregistered_depth(matched, topic, self._depth.topic, warn)
        frame = decode_frame(matched, rectified=is_rectified(topic), warn=warn)
        if "/ir/" in topic and frame.image.itemsize == 1 and (frame.image[::16, ::16] == 255).mean() > CLIPPED_SHARE:
            warn(f"{topic} is clipped to white; start an Azure Kinect with rescale_ir_to_mono8:=false")
        return frame

    def _add_image(self, image: Any) -> None:
        with self._lock:
            self._image_came = time.monotonic()
            sequence = self._node.sequence_number(image)
            if self._reading and self._sequence is not None:
                self._note_gap(max(sequence - self._sequence - 1, 0))
            self._sequence = sequence
            self._queue(self._sync.add_image(self._stamp(image), image))

    def _note_gap(self, missed: int) -> None:
        """A stall loses many images once. A transport that is too small for them loses some again and again."""
        self._missed += missed
        self._gaps.append(missed > 0)
        if missed and self._node.LOSS_ADVICE and sum(self._gaps) >= MAX_GAPS:
            self._node.warn(f"{self._missed} images of {self._rgb.topic} never arrived: {self._node.LOSS_ADVICE}")

    def _add_depth(self, depth: Any) -> None:
        with self._lock:
            self._queue(self._sync.add_depth(self._stamp(depth), depth))

    def _add_info(self, info: Any) -> None:
        with self._lock:
            self._info_came = time.monotonic()
            self._queue(self._sync.add_info(info))

    def _stop_waiting(self) -> None:
        """Only for the last image before a pause. While images come, their stamps end the wait for depth."""
        resend_s = self._node.RESEND_S if self._depth.connected else 0.0
        with self._lock:
            if time.monotonic() - self._image_came >= DEPTH_WAIT_S + resend_s:
                self._queue(self._sync.flush())

    def _queue(self, ready: list[Matched]) -> None:
        for matched in ready:
            if not self._reading:
                self._inbox.clear()
            self._inbox.put(matched)

    def _watch(self) -> None:
        info, depth, rgb = self._info, self._depth, self._rgb
        for feed in (info, depth, rgb):
            feed.settle()
        searching = [feed for feed in (info, depth, rgb) if feed.searching]
        if not searching:
            return
        published = self._node.topics()
        for feed in searching:
            feed.search(published)
        if REPLAYED or time.monotonic() < self._discovered:
            return
        if rgb.searching:
            self._without_images = time.monotonic()
            if rgb.silent or rgb.topic not in published:
                self._node.warn(f"no images on {rgb.complain(published)}")
            if rgb.silent and self._node.LOSS_ADVICE and time.monotonic() - self._info_came < WATCH_S:
                self._node.warn(f"camera_info arrives, but no image of {rgb.topic}: {self._node.LOSS_ADVICE}")
        elif time.monotonic() - self._without_images > SILENT_S:  # a driver starts its streams one after the other
            if depth.silent:
                self._node.warn(f"going on without depth: nothing on {depth.complain(published)}")
            if info.silent:
                self._node.warn(f"assuming a Kinect's field of view: nothing on {info.complain(published)}")

    def _status(self) -> dict[str, object]:
        return {
            "dropped": self._inbox.dropped + self._sync.late,
            "missed": self._missed,
            "skipped": self._skipped,
            "rgb": self._rgb.topic,
            "depth": self._depth.topic,
            "camera_info": self._info.topic,
        }

    def _stamp(self, message: Any) -> float:
        """The message's stamp, or now if its driver left that empty, since every stage needs time to pass."""
        return stamp_of(message) or self._node.now_ns() / 1e9
