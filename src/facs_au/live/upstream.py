"""Input from the nodes before this one."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from facs_au.live.inbox import Inbox, Join
from facs_au.live.node import LIVE_QUEUE, LOSSLESS_QUEUE, Node
from facs_au.live.streams import Moment, Stream
from facs_au.live.wire import header_of
from facs_au.sources.decode import stamp_ns_of, stamp_of


class Upstream:
    """A `Moment` for each image that all of `streams` have a message for. Making it waits for their publishers."""

    def __init__(self, node: Node, streams: Sequence[Stream[Any]], *, lossless: bool) -> None:
        self._node, self._streams = node, streams
        self._inbox: Inbox[list[Any]] = Inbox(lossless=lossless)
        self._join = Join(len(streams), lossless=lossless)
        queue = LOSSLESS_QUEUE if lossless else LIVE_QUEUE
        links = [node.subscribe(s.topic, s.kind, partial(self._receive, i), queue) for i, s in enumerate(streams)]
        node.report(lambda: {"dropped": self._inbox.dropped})
        node.wait_until(lambda: all(link.connections for link in links))

    def _receive(self, index: int, message: Any) -> None:
        messages = self._join.add(index, stamp_ns_of(message), message) or []
        # Two images may share a stamp, and then only the ids tell that the messages are not of the same one.
        ids = {tuple(face.id for face in each.faces) for each in messages if hasattr(each, "faces")}
        if messages and len(ids) <= 1:
            self._inbox.put(messages)

    def __iter__(self) -> Iterator[Moment]:
        while self._node.running:
            if messages := self._inbox.take():
                moment = Moment(header_of(messages[0]), stamp_of(messages[0]))
                for stream, message in zip(self._streams, messages, strict=True):
                    moment[stream] = stream.results(message)
                yield moment
