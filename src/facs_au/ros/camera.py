"""Input from a camera driver's topics."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import rosgraph
import rospy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from facs_au.errors import InputError, SettingsError
from facs_au.ros.health import Health
from facs_au.ros.inbox import Inbox
from facs_au.ros.options import Options
from facs_au.ros.plumbing import every, published_topics, subscribe, wait_until
from facs_au.ros.streams import Moment, Stream
from facs_au.sources.decode import decode_frame, is_rectified, stamp_of
from facs_au.sources.presets import DEFAULT_PRESET, TRANSPORTS, Preset, first_present, load_preset
from facs_au.sources.sync import MAX_WAIT_S, Matched, Synchronizer
from facs_au.sources.topics import OFF

SILENT_S = 1.0
WATCH_S = 0.5
DEPTH_WAIT_S = float(os.environ.get("FACS_AU_DEPTH_WAIT_S", MAX_WAIT_S))  # replay_eval.launch sets it
PIPELINE_WAIT_S = 10.0
IMAGE_TYPES = {kind._type: kind for kind in (Image, CompressedImage)}
INFO_TYPES = {CameraInfo._type: CameraInfo}


def camera_topics(options: Options) -> Preset:
    """The preset's topics, with those that the options name in their place."""
    preset = load_preset(options.camera or DEFAULT_PRESET)
    if options.rgb == OFF:
        raise SettingsError(f"depth and camera_info can be {OFF}, but not rgb")
    infos = preset.camera_info
    if options.rgb and not options.rgb.startswith(preset.rgb):  # by convention, camera_info stands beside its image
        infos = (re.sub(r"[^/]*(/compressed)?$", "camera_info", options.rgb, count=1),)
    return Preset(
        _named(options.rgb, preset.rgb), _named(options.depth, preset.depth), _named(options.camera_info, infos)
    )


def _named(topic: str, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    if not rosgraph.names.is_legal_name(topic):
        raise SettingsError(f"{topic!r} is not a valid topic name")
    return () if topic == OFF else (topic,) if topic else otherwise


class _Feed:
    """One of the camera's streams, on the best of the topics that it may come under."""

    def __init__(self, names: Sequence[str], types: Mapping[str, Any], receive: Callable[[Any], None]) -> None:
        self.topic = ""
        self.heard = False
        self._names = [rospy.resolve_name(name) for name in names]
        self._types, self._receive = types, receive
        self._subscriber: Any = None
        self._last = time.monotonic()

    @property
    def silent(self) -> bool:
        return bool(self._names) and time.monotonic() - self._last > SILENT_S

    @property
    def searching(self) -> bool:
        return self.silent or (bool(self._names) and not self.heard)

    def choose(self, published: Mapping[str, str]) -> None:
        """Move to the best topic that has a publisher. While there is none, wait on the usual one."""
        usable = {topic: self._types[kind] for topic, kind in published.items() if kind in self._types}
        topic = first_present(self._names, usable) or self.topic or self._names[0]
        if topic == self.topic:
            return
        if self._subscriber is not None:
            self._subscriber.unregister()
        usual = CompressedImage if topic.endswith(tuple(filter(None, TRANSPORTS))) else next(iter(self._types.values()))
        self.topic = topic
        self._subscriber = subscribe(topic, usable.get(topic, usual), self._hear)

    def _hear(self, message: Any) -> None:
        self.heard, self._last = True, time.monotonic()
        self._receive(message)


class CameraInput:
    """A `Moment` with a frame for each image that there is time for.

    last: the stream at the pipeline's end, if another node publishes it.
    Reading starts once that is advertised, so that no image goes only half way.
    """

    def __init__(self, topics: Preset, health: Health, last: Stream[Any] | None) -> None:
        if last:
            wait_until(lambda: rospy.resolve_name(last.topic) in published_topics(), PIPELINE_WAIT_S)
        self._health = health
        self._lock = threading.Lock()
        self._sync = Synchronizer(depth=bool(topics.depth), info=bool(topics.camera_info))
        self._inbox: Inbox[Matched] = Inbox()
        self._image_came = time.monotonic()
        self._sequence: int | None = None
        self._missed = self._skipped = 0
        self._info = _Feed(topics.camera_info, INFO_TYPES, self._add_info)
        self._depth = _Feed(topics.depth, IMAGE_TYPES, self._add_depth)
        self._rgb = _Feed(topics.rgb, IMAGE_TYPES, self._add_image)
        self._watch()
        every(WATCH_S, self._watch)
        health.report(self._status)

    def __iter__(self) -> Iterator[Moment]:
        dropped = 0
        while not rospy.is_shutdown():
            matched = self._inbox.take()
            if matched is None:
                self._stop_waiting()
                continue
            if self._inbox.dropped > dropped:
                dropped = self._inbox.dropped
                self._health.warn(f"frames come faster than they can be processed; {dropped} dropped so far")
            moment = Moment(matched.image.header, matched.stamp)
            try:
                moment.frame = decode_frame(matched, rectified=is_rectified(self._rgb.topic), warn=self._health.warn)
            except InputError as error:
                self._skipped += 1
                self._health.warn(f"skipping a frame of {self._rgb.topic}: {error}")
            else:
                yield moment

    def _add_image(self, image: Any) -> None:
        with self._lock:
            self._image_came = time.monotonic()
            if self._sequence is not None:
                self._missed += max(image.header.seq - self._sequence - 1, 0)
            self._sequence = image.header.seq
            self._queue(self._sync.add_image(_stamp(image), image))

    def _add_depth(self, depth: Any) -> None:
        with self._lock:
            self._queue(self._sync.add_depth(_stamp(depth), depth))

    def _add_info(self, info: Any) -> None:
        with self._lock:
            self._queue(self._sync.add_info(info))

    def _stop_waiting(self) -> None:
        with self._lock:
            if time.monotonic() - self._image_came >= DEPTH_WAIT_S:
                self._queue(self._sync.flush())

    def _queue(self, ready: list[Matched]) -> None:
        for matched in ready:
            self._inbox.put(matched)

    def _watch(self) -> None:
        # A camera_info may be sent only once.
        feeds = (self._depth, self._rgb) if self._info.heard else (self._info, self._depth, self._rgb)
        searching = [feed for feed in feeds if feed.searching]
        if not searching:
            return
        published = published_topics()
        for feed in searching:
            feed.choose(published)
        if self._rgb.silent or (self._rgb.searching and self._rgb.topic not in published):
            self._complain(self._rgb, "no images", published, IMAGE_TYPES)
        elif self._rgb.heard:
            if self._depth.silent:
                self._complain(self._depth, "going on without depth: nothing", published, IMAGE_TYPES)
            if self._info.silent and not self._info.heard:
                self._complain(self._info, "assuming a Kinect's field of view: nothing", published, INFO_TYPES)

    def _complain(self, feed: _Feed, what: str, published: Mapping[str, str], types: Mapping[str, Any]) -> None:
        kind = "camera_info" if feed is self._info else "image"
        others = ", ".join(sorted(topic for topic, name in published.items() if name in types)) or "none"
        self._health.warn(f"{what} on {feed.topic}; {kind} topics that exist: {others}")

    def _status(self) -> dict[str, object]:
        return {
            "dropped": self._inbox.dropped + self._sync.late,
            "missed": self._missed,
            "skipped": self._skipped,
            "rgb": self._rgb.topic,
            "depth": self._depth.topic,
            "camera_info": self._info.topic,
        }


def _stamp(message: Any) -> float:
    """The message's stamp. One that its driver left empty is set to now, since every stage needs time to pass."""
    if message.header.stamp.is_zero():
        message.header.stamp = rospy.Time.now()
    return stamp_of(message)
