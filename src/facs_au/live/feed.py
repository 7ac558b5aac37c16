"""One of a camera's streams, on the best of the topics that it may come under."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from facs_au.live.inbox import MAX_WAITING
from facs_au.live.node import Link, Node
from facs_au.live.viewer import OVERLAY_TOPIC
from facs_au.sources.presets import TRANSPORTS, first_present

SILENT_S = 1.0
FIRST_MESSAGE_S = 0.5  # the launch has already taken most of the time in which a silent topic must be reported
IMAGES = ("sensor_msgs/Image", "sensor_msgs/CompressedImage")
INFOS = ("sensor_msgs/CameraInfo",)  # one message may be all that ever comes


class Feed:
    """names: best first. A driver advertises topics that its settings leave silent, as a Kinect v1's does with both
    kinds of registered depth. So a silent feed listens on all of them, and follows the best one that speaks.
    """

    def __init__(self, node: Node, names: Sequence[str], kinds: Sequence[str], receive: Callable[[Any], None]) -> None:
        self.topic = ""
        self.heard = False
        self._names = [node.resolve(name) for name in names]
        self._node, self._kinds, self._receive = node, kinds, receive
        self._subscribers: dict[int, tuple[str, Link]] = {}  # by place in `names`
        self._place = 0
        self._complained = False
        self._due = time.monotonic() + FIRST_MESSAGE_S

    @property
    def silent(self) -> bool:
        return bool(self._names) and time.monotonic() > self._due and not (self.heard and self._kinds is INFOS)

    @property
    def searching(self) -> bool:
        return self.silent or (bool(self._names) and not self.heard)

    @property
    def connected(self) -> bool:
        return any(link.connections for _, link in list(self._subscribers.values()))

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
            self._subscribers.pop(place)[1].close()
        if self._complained:
            self._complained = False
            self._node.log("info", f"{self.topic} is coming in now")

    def complain(self, published: Mapping[str, str]) -> str:
        """The topic, and the others of its kind."""
        self._complained = True
        others = sorted(self._usable(published).keys() - {self._node.resolve(OVERLAY_TOPIC)})
        what = "image" if self._kinds is IMAGES else "camera_info"
        return f"{self.topic}; {what} topics that exist: {', '.join(others) or 'none'}"

    def _usable(self, published: Mapping[str, str]) -> dict[str, str]:
        return {topic: kind for topic, kind in published.items() if kind in self._kinds}

    def _listen(self, place: int, topic: str, kind: str | None) -> None:
        if old := self._subscribers.get(place):
            if old[0] == topic:
                return
            old[1].close()
        kind = kind or self._kinds[-1 if topic.endswith(tuple(filter(None, TRANSPORTS))) else 0]
        link = self._node.subscribe(topic, kind, partial(self._hear, place, topic), MAX_WAITING)
        self._subscribers[place] = topic, link

    def _hear(self, place: int, topic: str, message: Any) -> None:
        if place <= self._place or self.searching:
            self._place, self.topic = place, topic
            self.heard, self._due = True, time.monotonic() + SILENT_S
            self._receive(message)
