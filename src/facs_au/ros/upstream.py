"""Input from the nodes before this one."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import rospy

from facs_au.ros.health import Health
from facs_au.ros.inbox import Inbox, Join
from facs_au.ros.plumbing import subscribe, wait_until
from facs_au.ros.streams import Moment, Stream


class Upstream:
    """A `Moment` for each image that all of `streams` have a message for. It subscribes when it is made."""

    def __init__(self, streams: Sequence[Stream[Any]], health: Health, *, lossless: bool) -> None:
        self._streams = streams
        self._inbox: Inbox[list[Any]] = Inbox(lossless=lossless)
        self._join = Join(len(streams), lossless=lossless)
        self._subscribers = [
            subscribe(stream.topic, stream.message_type, partial(self._receive, index))
            for index, stream in enumerate(streams)
        ]
        health.report(lambda: {"dropped": self._inbox.dropped})

    def wait_for_publishers(self) -> None:
        wait_until(lambda: all(subscriber.get_num_connections() for subscriber in self._subscribers))

    def _receive(self, index: int, message: Any) -> None:
        messages = self._join.add(index, message.header.stamp.to_nsec(), message)
        # Two images may share a stamp, and then only the ids tell that the messages are not of the same one.
        if messages and len({tuple(face.id for face in each.faces) for each in messages}) == 1:
            self._inbox.put(messages)

    def __iter__(self) -> Iterator[Moment]:
        while not rospy.is_shutdown():
            if messages := self._inbox.take():
                header = messages[0].header
                moment = Moment(header, header.stamp.to_sec())
                for stream, message in zip(self._streams, messages, strict=True):
                    moment[stream] = [stream.unpack(face) for face in message.faces]
                yield moment
