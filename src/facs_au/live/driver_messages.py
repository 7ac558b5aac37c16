"""The driver monitor's results as the fields of messages, and its topic."""

from dataclasses import asdict, fields
from typing import Any

from facs_au.consumers.driver import DriverState
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.episodes import Event, Kind
from facs_au.frame import ImageHeader
from facs_au.live.messages import named
from facs_au.live.streams import Stream
from facs_au.live.wire import Fields, nanoseconds

NOBODY = -1
_NUMBERS = [field.name for field in fields(DriverState) if field.type is float]


def pack_state(state: DriverState) -> Fields:
    return {
        **named(state, "level", "reasons", *_NUMBERS),
        "ongoing": [kind.value for kind in state.ongoing],
        "face_id": NOBODY if state.face_id is None else state.face_id,
    }


def unpack_state(state: Any) -> DriverState:
    return DriverState(
        level=Level(state.level),
        reasons=tuple(state.reasons),
        ongoing=tuple(map(Kind, state.ongoing)),
        face_id=None if state.face_id == NOBODY else state.face_id,
        **named(state, *_NUMBERS),
    )


def pack_attention(header: ImageHeader, state: DriverState) -> Fields:
    return {**asdict(state.attention), "header": header, "face_id": NOBODY if state.face_id is None else state.face_id}


def pack_event(header: ImageHeader, event: Event) -> Fields:
    return {
        **named(event, "duration", "ongoing", "reason"),
        "header": header,
        "face_id": NOBODY if event.face_id is None else event.face_id,
        "kind": event.kind.value,
        "start": nanoseconds(event.start),
    }


DRIVER_STATE = Stream("driver_state", "facs_au/DriverState", pack_state, unpack_state, per_face=False)
