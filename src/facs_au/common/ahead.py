"""Work on the next items while the caller is busy with this one. Decoders and LiteRT leave Python's lock free."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

import cv2

Item = TypeVar("Item")
ITEMS_AHEAD = 2


def has_spare_core() -> bool:
    """On one core, threads only push each other's data out of its caches."""
    return cv2.getNumberOfCPUs() > 1  # heeds the process's affinity and its container's quota


def ahead(items: Generator[Item, None, None]) -> Generator[Item, None, None]:
    """The same items, of which none is None, made on another thread. Closing this closes them."""
    with closing(items), ThreadPoolExecutor(1) as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(ITEMS_AHEAD))
        while (item := coming.popleft().result()) is not None:
            coming.append(thread.submit(next, items, None))
            yield item
