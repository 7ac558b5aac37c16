"""One of a camera's streams, on the best of the topics that it may come under."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import rospy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from facs_au.ros.plumbing import subscribe
from facs_au.ros.viewer import OVERLAY_TOPIC
from facs_au.sources.presets import TRANSPORTS, first_present

SILENT_S = 1.0
FIRST_MESSAGE_S = 0.5  # the launch has already taken most of the time in which a silent topic must be reported


class Kind(NamedTuple):
    name: str
    types: Mapping[str, Any]  # by ROS's name, the usual one first
    once: bool = False  # one message may be all that ever comes


IMAGES = Kind("image", {each._type: each for each in (Image, CompressedImage)})
INFOS = Kind("camera_info", {CameraInfo._type: CameraInfo}, once=True)


class Feed:
    """names: best first. A driver advertises topics that its settings leave silent, as a Kinect v1's does with both
    kinds of registered depth. So a silent feed listens on all of them, and follows the best one that speaks.
    """

    def __init__(self, names: Sequence[str], kind: Kind, receive: Callable[[Any], None]) -> None:
        self.topic = ""
        self.heard = False
        self._names = [rospy.resolve_name(name) for name in names]
        self._kind, self._receive = kind, receive
        self._subscribers: dict[int, Any] = {}  # by place in `names`
        self._place = 0
        self._complained = False
        self._due = time.monotonic() + FIRST_MESSAGE_S

    @property
    def silent(self) -> bool:
        return bool(self._names) and time.monotonic() > self._due and not (self.heard and self._kind.once)

    @property
    def searching(self) -> bool:
        return self.silent or (bool(self._names) and not self.heard)

    def search(self, published: Mapping[str, str]) -> None:
        """Listen on the best topic that has a publisher, or on all once silent. With none, wait on the usual one."""
        usable = self._usable(published)
        found = {place: topic for place, name in enumerate(self._names) if (topic := first_present([name], usable))}
        if found and not (self.heard and self._place in found):
            self._place = min(found)
        self.topic = found.get(self._place) or self.topic or self._names[0]
        for place, topic in found.items() if found and self.silent else [(self._place, self.topic)]:
            self._listen(place, topic, usable.get(topic))

    def settle(self) -> None:
        """Once a topic speaks, leave the worse ones, and take back any complaint."""
        if self.searching:
            return
        for place in [place for place in self._subscribers if place > self._place]:
            self._subscribers.pop(place).unregister()
        if self._complained:
            self._complained = False
            rospy.loginfo(f"{self.topic} is coming in now")

    def complain(self, published: Mapping[str, str]) -> str:
        """The topic, and the others of its kind."""
        self._complained = True
        others = sorted(self._usable(published).keys() - {rospy.resolve_name(OVERLAY_TOPIC)})
        return f"{self.topic}; {self._kind.name} topics that exist: {', '.join(others) or 'none'}"

    def _usable(self, published: Mapping[str, str]) -> dict[str, Any]:
        return {topic: self._kind.types[name] for topic, name in published.items() if name in self._kind.types}

    def _listen(self, place: int, topic: str, known_type: Any) -> None:
        if old := self._subscribers.get(place):
            if old.resolved_name == topic:
                return
            old.unregister()
        compressed = topic.endswith(tuple(filter(None, TRANSPORTS)))
        usual = CompressedImage if compressed else next(iter(self._kind.types.values()))
        self._subscribers[place] = subscribe(topic, known_type or usual, partial(self._hear, place, topic))

    def _hear(self, place: int, topic: str, message: Any) -> None:
        if place <= self._place or self.searching:
            self._place, self.topic = place, topic
            self.heard, self._due = True, time.monotonic() + SILENT_S
            self._receive(message)
