"""The consumers' results as messages, and their topics."""

from dataclasses import fields
from typing import Any

import numpy as np
import rospy

import facs_au.msg as msg
from facs_au.consumers.blendshapes import Blendshapes
from facs_au.consumers.driver import DriverState
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.episodes import Event, Kind
from facs_au.ros.messages import pack_pose
from facs_au.ros.streams import Stream

NOBODY = -1
_NUMBERS = [field.name for field in fields(DriverState) if field.type is float]


def pack_state(state: DriverState) -> Any:
    return msg.DriverState(
        level=state.level,
        reasons=state.reasons,
        ongoing=[kind.value for kind in state.ongoing],
        face_id=NOBODY if state.face_id is None else state.face_id,
        **{name: getattr(state, name) for name in _NUMBERS},
    )


def unpack_state(state: Any) -> DriverState:
    return DriverState(
        level=Level(state.level),
        reasons=tuple(state.reasons),
        ongoing=tuple(map(Kind, state.ongoing)),
        face_id=None if state.face_id == NOBODY else state.face_id,
        **{name: getattr(state, name) for name in _NUMBERS},
    )


def pack_event(header: Any, event: Event) -> Any:
    return msg.DriverEvent(
        header=header,
        face_id=NOBODY if event.face_id is None else event.face_id,
        kind=event.kind.value,
        start=rospy.Time.from_sec(max(event.start, 0.0)),
        duration=event.duration,
        ongoing=event.ongoing,
        reason=event.reason,
    )


def pack_blendshapes(face: Blendshapes) -> Any:
    names, weights = list(face.weights), list(face.weights.values())
    pose = pack_pose(face.position_m, face.angles)
    return msg.Blendshapes(id=face.id, names=names, weights=weights, pose=pose, angles=face.angles.tolist())


def unpack_blendshapes(face: Any) -> Blendshapes:
    weights, place = dict(zip(face.names, face.weights, strict=True)), face.pose.position
    position_m, angles = np.array([(place.x, place.y, place.z), face.angles], np.float32)
    return Blendshapes(face.id, weights, position_m, angles)


class _DriverStream(Stream[DriverState]):
    """There is one driver, whose state is the whole message."""

    def message(self, header: Any, results: list[DriverState]) -> Any:
        message = self.pack(*results)
        message.header = header
        return message


DRIVER_STATE = _DriverStream("driver_state", msg.DriverState, pack_state, unpack_state)
BLENDSHAPES = Stream("face_blendshapes", msg.BlendshapesArray, pack_blendshapes, unpack_blendshapes)
CONSUMERS = (DRIVER_STATE, BLENDSHAPES)
