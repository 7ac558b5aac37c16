"""Notices that a live camera has stopped, which no frame can tell."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from facs_au.frame import ImageHeader
from facs_au.live.node import Node
from facs_au.live.wire import nanoseconds


class Silence:
    """Keeps a node's work on frames apart from what it does, on another thread, while none come."""

    def __init__(self, node: Node) -> None:
        self.lock = threading.Lock()
        self.header = ImageHeader(node.now_ns(), "")  # the latest frame's
        self._node, self._came = node, time.monotonic()

    @contextmanager
    def broken_by(self, header: ImageHeader) -> Iterator[None]:
        with self.lock:
            self.header, self._came = header, time.monotonic()
            yield

    def watch(self, after_s: float, period_s: float, action: Callable[[ImageHeader, float], None]) -> None:
        """`action` takes the header that a frame would have now, and the seconds since the last one."""

        def look() -> None:
            with self.lock:
                if (seconds := time.monotonic() - self._came) >= after_s:
                    action(self.header._replace(stamp_ns=self.header.stamp_ns + nanoseconds(seconds)), seconds)

        self._node.every(period_s, look)
