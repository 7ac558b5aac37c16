"""Notices that a live camera has stopped, which no frame can tell."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rospy
from std_msgs.msg import Header

from facs_au.ros.plumbing import every


class Silence:
    """Keeps a node's work on frames apart from what it does, on another thread, while none come."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.header = Header(stamp=rospy.Time.now())  # the latest frame's
        self._came = time.monotonic()

    @contextmanager
    def broken_by(self, header: Any) -> Iterator[None]:
        with self.lock:
            self.header, self._came = header, time.monotonic()
            yield

    def watch(self, after_s: float, period_s: float, action: Callable[[Any, float], None]) -> None:
        """`action` takes the header that a frame would have now, and the seconds since the last one."""

        def look() -> None:
            with self.lock:
                if (seconds := time.monotonic() - self._came) >= after_s:
                    stamp = self.header.stamp + rospy.Duration.from_sec(seconds)
                    action(Header(stamp=stamp, frame_id=self.header.frame_id), seconds)

        every(period_s, look)
