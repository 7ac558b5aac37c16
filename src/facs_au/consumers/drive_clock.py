"""A drive's own time, which runs forwards whatever is done to the clock that stamps the frames."""

import math
from bisect import bisect_right

from facs_au.consumers.episodes import Tick

LATE_WITHIN_S = 1.0  # a stamp further back is a step of the clock
STEP_S = 0.05  # what a step counts for
MAX_EPOCHS = 100


class DriveClock:
    """time: seconds that the drive has lasted already."""

    def __init__(self, time: float = 0.0) -> None:
        self.time = time
        self._running = False
        self._epochs: list[tuple[float, float]] = []  # from each of these times on, the stamp at time 0

    def begin(self, stamp: float) -> None:
        self._epochs = self._epochs or [(-math.inf, stamp - self.time)]

    def tick(self, stamp: float) -> Tick | None:
        """None for a frame that is late, or has the stamp of the one before."""
        self.begin(stamp)
        time = self._time_of(stamp, self._epochs[-1][1])
        if time < self.time - LATE_WITHIN_S:
            time = self._step(stamp)
        elif time <= self.time and self._running:
            return None
        elif time > self.time + LATE_WITHIN_S and len(self._epochs) > 1:
            back_after_a_stray_stamp = abs(self._time_of(stamp, self._epochs[-2][1]) - self.time) <= LATE_WITHIN_S
            time = self._step(stamp) if back_after_a_stray_stamp else time
        tick = Tick(max(time, self.time), max(time - self.time, 0.0))
        self.time, self._running = tick.time, True
        return tick

    def stamp_of(self, time: float) -> float:
        """On the clock as it was at that time, so that an episode's start is the same in all its messages."""
        index = bisect_right(self._epochs, time, key=lambda epoch: epoch[0])
        return time + self._epochs[max(index - 1, 0)][1]

    def _step(self, stamp: float) -> float:
        time = self.time + STEP_S
        self._epochs = [*self._epochs[-MAX_EPOCHS:], (self.time + STEP_S / 4, stamp - time)]
        return time

    @staticmethod
    def _time_of(stamp: float, origin: float) -> float:
        return round(stamp - origin, 6)  # finer digits depend on the epoch, not on the recording
