"""State that a stage keeps for each face."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

State = TypeVar("State")

# The tracker never gives an id to a second person or carries one over a jump in time, so state that is kept by id
# needs no reset of its own. It only has to outlast the tracker's `keep_id_s`.
FORGET_AFTER_FRAMES = 300
FIRST_FRAME_S = 1 / 30
LONGEST_FRAME_S = 0.5  # a frame after a longer gap stands for no more time than this


class PerFace(Generic[State]):
    """One `State` per face id, made on first sight and dropped once the face has long been gone."""

    def __init__(self, make: Callable[[], State]) -> None:
        self._make = make
        self._frame = 0
        self._states: dict[int, tuple[State, int]] = {}

    def step(self, ids: Iterable[int]) -> list[State]:
        """The states of this frame's faces. Call it once per frame, with or without faces."""
        self._frame += 1
        states = []
        for face_id in ids:
            state = self._states[face_id][0] if face_id in self._states else self._make()
            self._states[face_id] = state, self._frame
            states.append(state)
        if len(self._states) > len(states):
            oldest = self._frame - FORGET_AFTER_FRAMES
            self._states = {face_id: entry for face_id, entry in self._states.items() if entry[1] > oldest}
        return states

    def renew(self, face_id: int) -> State:
        """Start a face's state afresh."""
        state = self._make()
        self._states[face_id] = state, self._frame
        return state

    def clear(self) -> None:
        self._states.clear()


class Clock:
    """The time between one face's frames, from their stamps."""

    def __init__(self) -> None:
        self._stamp: float | None = None

    def tick(self, stamp: float) -> float:
        """Seconds since the last frame, to 10 microseconds: finer digits depend on the epoch, not on the recording."""
        before, self._stamp = self._stamp, stamp
        return FIRST_FRAME_S if before is None else min(max(round(stamp - before, 5), 0), LONGEST_FRAME_S)
