"""Where callbacks leave work for a node's one worker thread."""

import threading
import time
from collections import deque
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")

MAX_LAG_S = 0.15
MAX_WAITING = 16
TICK_S = 0.1  # how often an idle worker looks up, to notice a shutdown


class Inbox(Generic[Item]):
    """A queue that rides out a hiccup, and skips to its newest item once the oldest has waited for `MAX_LAG_S`.

    lossless: drop nothing; the sender then has to limit what is on its way.
    """

    def __init__(self, *, lossless: bool = False) -> None:
        self.dropped = 0
        self._lossless = lossless
        self._waiting: deque[tuple[float, Item]] = deque()
        self._filled = threading.Condition()

    def put(self, item: Item) -> None:
        with self._filled:
            self._waiting.append((time.monotonic(), item))
            self._keep_newest(MAX_WAITING)
            self._filled.notify()

    def take(self) -> Item | None:
        """The next item, or None if none comes within `TICK_S`."""
        with self._filled:
            if not self._filled.wait_for(lambda: self._waiting, TICK_S):
                return None
            if time.monotonic() - self._waiting[0][0] > MAX_LAG_S:
                self._keep_newest(1)
            return self._waiting.popleft()[1]

    def clear(self) -> None:
        """What is waiting does not count as dropped."""
        with self._filled:
            self._waiting.clear()

    def _keep_newest(self, count: int) -> None:
        while len(self._waiting) > count and not self._lossless:
            self._waiting.popleft()
            self.dropped += 1


class Join:
    """Gathers the messages with one stamp from several topics.

    It goes by order of arrival and never compares stamps for age, so time may jump back or stand still.
    lossless: no topic leaves an image out, so a repeated stamp belongs to the oldest open row, not the newest.
    """

    KEPT = 100  # images, while a topic is silent

    def __init__(self, topics: int, *, lossless: bool = False) -> None:
        self._topics, self._lossless = topics, lossless
        self._rows: deque[tuple[int, dict[int, Any]]] = deque(maxlen=self.KEPT)
        self._lock = threading.Lock()

    def add(self, topic: int, stamp: int, message: Any) -> list[Any] | None:
        """All topics' messages for this stamp, if this one was the last to come."""
        with self._lock:
            rows = self._rows if self._lossless else reversed(self._rows)
            row = next((row for row_stamp, row in rows if row_stamp == stamp and topic not in row), {})
            if not row:
                self._rows.append((stamp, row))
            row[topic] = message
            if len(row) < self._topics:
                return None
            while self._rows.popleft()[1] is not row:
                pass  # an earlier image that some topic left out
            return [row[index] for index in range(self._topics)]
