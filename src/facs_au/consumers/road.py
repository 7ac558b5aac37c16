"""Where the road is from the driver's seat, and what lies around it."""

import math

import numpy as np

from facs_au.settings import AttentionSettings

Direction = tuple[float, float]  # yaw to the left and pitch up, degrees

ROAD, ELSEWHERE = "road", "other"
GUESS_WITHIN = 45.0  # degrees from the guess; a camera further round could not measure the face
GUESS_BELOW = 30.0  # a head that hangs lower from the first frame on is not facing the road
NEVER_BELOW = 22.0  # a look further below the road never counts towards it
GRID = np.arange(-80.0, 81.0, 2.0)
SPREAD = 12.0  # degrees over which a look counts; with less, one end of a scan of the road passes for its middle
LEARNED_AFTER_S, SURE_AFTER_S, MEMORY_S = 1.5, 10.0, 300.0
AWAY_WORTH, CORRECTION_WORTH = 0.2, 2.0  # of a look at the road
BACK_WITHIN = 0.8  # of the angle at which a glance begins
JITTER_S, MAX_JITTER, JITTER_WORTH = 3.0, 10.0, 1.5  # a limit widens with the mean jump from frame to frame


class Road:
    """The direction in which a driver mostly looks. It is learned, since a camera is never mounted on it.

    limits: how far the road reaches from that direction, to each side and up or down.
    """

    def __init__(self, limits: Direction, known: Direction | None = None) -> None:
        self._limits, self._fixed, self.direction = limits, known is not None, known
        self.learned_s = 0.0
        self._seconds = np.zeros((len(GRID), len(GRID)))
        self._last: Direction | None = None
        self._jitter = 0.0

    def offset(self, look: Direction, guess: Direction) -> Direction:
        """guess: roughly where the road is."""
        yaw, pitch = self.direction or guess
        return look[0] - yaw, look[1] - pitch

    def is_left(self, look: Direction, guess: Direction, seconds: float, *, glancing: bool) -> bool:
        jump, self._last = min(math.dist(look, self._last or look), MAX_JITTER), look
        self._jitter += (jump - self._jitter) * min(seconds / JITTER_S, 1)
        if self.direction is None:
            return not _plausible(look, guess)
        (yaw, pitch), room = self.offset(look, guess), JITTER_WORTH * self._jitter
        reach = math.hypot(yaw / (self._limits[0] + room), pitch / (self._limits[1] + room))
        return reach > (BACK_WITHIN if glancing else 1)

    def learn(self, look: Direction, guess: Direction, seconds: float, *, away: bool, awake: bool) -> None:
        """Looks away count a little, so that a wrong start or a knocked camera heals. Those of a driver who may have
        collapsed, and those far down, never do: the lap must not become the road."""
        if self._fixed or not _plausible(look, guess):
            return
        worth = 1.0
        if away and self.direction:
            yaw, pitch = self.offset(look, guess)
            if (down := pitch < -abs(yaw) / 2) and pitch < -NEVER_BELOW:
                return
            nearer = math.dist(look, guess) < math.dist(self.direction, guess)
            wrong_start = self.learned_s < SURE_AFTER_S and nearer and not down
            worth = CORRECTION_WORTH if wrong_start else AWAY_WORTH * awake
        self._seconds *= math.exp(-seconds * bool(worth) / MEMORY_S)
        self.add(look, seconds * worth)

    def forget(self) -> None:
        self.direction, self.learned_s = None, 0.0
        self._seconds[:] = 0

    def add(self, look: Direction, seconds: float) -> None:
        yaws, pitches = (np.exp(-0.5 * np.square((GRID - angle) / SPREAD)) for angle in look)
        self._seconds += np.outer(seconds * yaws, pitches)
        row, column = divmod(int(self._seconds.argmax()), len(GRID))
        self.learned_s = float(self._seconds[row, column])
        if self.learned_s >= LEARNED_AFTER_S and not self._fixed:
            self.direction = float(GRID[row]), float(GRID[column])


def zone_of(offset: Direction, settings: AttentionSettings) -> str:
    """The smallest zone that holds a look off the road. offset: from the road."""
    yaw, pitch = -offset[0] if settings.right_hand_drive else offset[0], offset[1]
    holding = {
        name: (zone.yaw[1] - zone.yaw[0]) * (zone.pitch[1] - zone.pitch[0])
        for name, zone in settings.zones.items()
        if zone.yaw[0] <= yaw <= zone.yaw[1] and zone.pitch[0] <= pitch <= zone.pitch[1]
    }
    return min(holding, key=holding.__getitem__, default=ELSEWHERE)


def in_degrees(angles: tuple[float, ...]) -> Direction:
    return math.degrees(angles[0]), math.degrees(angles[1])


def _plausible(look: Direction, guess: Direction) -> bool:
    return math.dist(look, guess) <= GUESS_WITHIN and look[1] >= guess[1] - GUESS_BELOW
