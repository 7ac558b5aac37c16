"""Where the detector looks. A still is searched from coarse to fine; a stream, one quick view in a frame."""

import itertools
import math
from collections.abc import Iterator, Sequence

from facs_au.common.imaging import Box
from facs_au.landmarks.mesh import MARGIN
from facs_au.landmarks.views import (
    FINEST_SCALE,
    FULL_SIZE,
    QUICK_SIZE,
    SMALLEST_FACE,
    STEP_BACK,
    View,
    stream_views,
    turned,
    view_around,
    views,
)

SMALL_PICTURE = 400  # pixels; the quick size finds every face in it that is worth measuring
ZOOM_STEP, ZOOM_STEPS = 2.2, 2
ALWAYS_FOUND = 64  # pixels of a face's width; smaller ones are looked for unless a still has shown only large faces
OTHER_VIEWS_PER_SEARCH = 2
EMPTY_CYCLE = 3  # frames, of which the last is for one of the other views


def still_views(height: int, width: int, found: Sequence[Box]) -> Iterator[list[View]]:
    """found: the faces that are beyond doubt so far, which the caller adds to between the rounds."""
    longer = max(height, width)
    (quick,), (full,), (back,) = (
        views(height, width, zoom, size) for zoom, size in ((1, QUICK_SIZE), (1, FULL_SIZE), (STEP_BACK, QUICK_SIZE))
    )
    for view in [quick] * (longer <= SMALL_PICTURE) + [full, back, *turned(quick), *turned(back)]:
        if not found:
            yield [view]
    scale = FULL_SIZE / longer
    for _ in range(ZOOM_STEPS):
        limit = SMALLEST_FACE / scale
        may_hold_smaller = limit > ALWAYS_FOUND or not found or any(box.size < 3 * MARGIN * limit for box in found)
        if scale < FINEST_SCALE and may_hold_smaller:
            scale = min(ZOOM_STEP * scale, 1.25 * FINEST_SCALE)
            yield views(height, width, scale * longer / FULL_SIZE)


class StreamSearch:
    """Spreads the search over the frames, so that none of them takes much longer than the rest."""

    def __init__(self, interval_s: float) -> None:
        self._interval_s, self._searched = interval_s, -math.inf
        self._others_due = 0
        self._other_turn, self._lost_turn, self._empty_turn = (itertools.count() for _ in range(3))

    def began(self, stamp: float) -> bool:
        """Whether a round of the search began in this frame."""
        return stamp == self._searched

    def next_views(self, shape: tuple[int, int], stamp: float, lost: Sequence[Box], *, empty: bool) -> list[View]:
        """lost: where faces that may come back were last seen. empty: no face is followed."""
        whole, others = stream_views(*shape)
        if stamp - self._searched >= self._interval_s - 1e-4:
            # Where frames are too few to spread a round over, what is left of the last one cannot wait for ever.
            late, self._searched, self._others_due = self._others_due, stamp, OTHER_VIEWS_PER_SEARCH
            return [whole, others[next(self._other_turn) % len(others)]] if late else [whole]
        if self._others_due or (empty and next(self._empty_turn) % EMPTY_CYCLE == EMPTY_CYCLE - 1):
            self._others_due = max(self._others_due - 1, 0)
            return [others[next(self._other_turn) % len(others)]]
        if lost and (turn := next(self._lost_turn) % (len(lost) + empty)) < len(lost):
            return [view_around(lost[turn], *shape)]
        return [whole] if empty else []
