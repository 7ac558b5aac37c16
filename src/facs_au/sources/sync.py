"""Pairs each image with its depth and camera_info, by stamp alone, so that a bag and a live camera agree."""

import math
from collections import deque
from itertools import pairwise
from typing import Any, NamedTuple

MAX_GAP_S = 0.05  # depth from further away in time shows the head somewhere else
MAX_WAIT_S = 0.1  # the longest that an image is held
_KEPT = 30  # messages of each kind


class Matched(NamedTuple):
    """An image's stamp and the messages that belong together, not yet decoded."""

    stamp: float
    image: Any
    depth: Any | None
    info: Any | None


class _Stamped(NamedTuple):
    stamp: float
    message: Any


class Synchronizer:
    """Takes messages as they come; each call returns the images that are ready, in order. Not thread-safe.

    An image is held only while a nearer depth image is still to be expected, or at the start for the first
    camera_info. The class has no clock: a live caller calls `flush` once `waiting` has been true for `MAX_WAIT_S`
    with no image coming out, and a bag reader at the end.

    An image that is older than the one before is set aside. If the next one follows on from it, time has jumped
    back and both go out; otherwise it came late, and is dropped and counted in `late`.

    depth, info: whether there is such a topic to wait for.
    """

    def __init__(self, *, depth: bool = True, info: bool = True) -> None:
        self.late = 0
        self._has_depth, self._awaits_info = depth, info
        self._info: Any | None = None
        self._held: deque[_Stamped] = deque()
        self._depths: deque[_Stamped] = deque(maxlen=_KEPT)
        self._depth_stamps: deque[float] = deque(maxlen=8)
        self._aside: _Stamped | None = None
        self._first = self._previous = self._newest = -math.inf  # image stamps since the last jump

    @property
    def waiting(self) -> bool:
        return bool(self._held)

    def add_image(self, stamp: float, message: Any) -> list[Matched]:
        image, aside, self._aside = _Stamped(stamp, message), self._aside, None
        ready = []
        if aside is not None and aside.stamp < stamp <= self._newest:
            ready = self.flush()
            self._restart()
            self._hold(aside)
        elif aside is not None:
            self.late += 1
        if stamp < self._newest:
            self._aside = image
        else:
            self._hold(image)
        return ready + self._release()

    def add_depth(self, stamp: float, message: Any) -> list[Matched]:
        self._depths.append(_Stamped(stamp, message))
        self._depth_stamps.append(stamp)
        return self._release()

    def add_info(self, message: Any) -> list[Matched]:
        self._info, self._awaits_info = message, False
        return self._release()

    def flush(self) -> list[Matched]:
        """Stop waiting: the held images, with what there is."""
        return [self._pop() for _ in range(len(self._held))]

    def _hold(self, image: _Stamped) -> None:
        if self._first == -math.inf:
            self._first = self._newest = image.stamp
        self._previous, self._newest = self._newest, image.stamp
        self._held.append(image)

    def _restart(self) -> None:
        """Forget the old time line, but keep the depth that has already made the jump."""
        stamps = [depth.stamp for depth in self._depths]
        jumps = [index for index in range(1, len(stamps)) if stamps[index] < stamps[index - 1]]
        self._depths = deque(list(self._depths)[jumps[-1] :] if jumps else (), maxlen=_KEPT)
        self._depth_stamps.clear()
        self._depth_stamps.extend(depth.stamp for depth in self._depths)
        self._first = self._newest = -math.inf

    def _release(self) -> list[Matched]:
        ready = []
        while self._held and not self._must_wait(self._held[0].stamp):
            ready.append(self._pop())
        return ready

    def _must_wait(self, stamp: float) -> bool:
        if self._newest - stamp > MAX_WAIT_S or len(self._held) > _KEPT:
            return False
        return self._awaits_info or (self._has_depth and self._nearer_depth_is_due(stamp))

    def _nearer_depth_is_due(self, stamp: float) -> bool:
        if not self._depth_stamps:
            return self._previous - self._first <= MAX_WAIT_S
        latest = max(list(self._depth_stamps)[-2:])  # of two, so that one late message does not count
        if self._previous - latest > MAX_WAIT_S:  # depth has stopped, or lags too far to wait for
            return False
        period = min((b - a for a, b in pairwise(self._depth_stamps) if b > a), default=0.0)
        return stamp - latest > min(period / 2, MAX_GAP_S)

    def _pop(self) -> Matched:
        stamp, image = self._held.popleft()
        self._awaits_info = False
        nearest = min(self._depths, key=lambda depth: abs(depth.stamp - stamp), default=None)
        if nearest is None or abs(nearest.stamp - stamp) > MAX_GAP_S:
            return Matched(stamp, image, None, self._info)
        while self._depths[0].stamp < nearest.stamp:
            self._depths.popleft()
        return Matched(stamp, image, nearest.message, self._info)
