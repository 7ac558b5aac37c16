"""Landmarks and intensities in, blendshapes and joint positions out, and the service that measures a face's range."""

from collections.abc import Mapping
from typing import Any

from facs_au.consumers.blendshapes import Blendshapes, blendshapes
from facs_au.consumers.joint_map import load_joint_map
from facs_au.consumers.robot import RobotFace
from facs_au.frame import ImageHeader
from facs_au.live.messages import floats, pack_pose, vector
from facs_au.live.movements import MovementsInput
from facs_au.live.node import LIVE_QUEUE, LOSSLESS_QUEUE, Node
from facs_au.live.options import Options
from facs_au.live.range_service import RangeService
from facs_au.live.silence import Silence
from facs_au.live.steps.consumer import consumer_needs
from facs_au.live.steps.frames import in_ros_time
from facs_au.live.streams import LANDMARKS, Moment, Stream
from facs_au.live.wire import Fields

SILENT_S, REPEAT_S = 0.3, 1 / 30


def _pack(face: Blendshapes) -> Fields:
    shapes = {"names": face.weights.keys(), "weights": list(face.weights.values())}
    return {"id": face.id, "pose": pack_pose(face.position_m, face.angles), "angles": face.angles, **shapes}


def _unpack(face: Any) -> Blendshapes:
    weights = dict(zip(face.names, map(float, face.weights), strict=True))
    return Blendshapes(face.id, weights, vector(face.pose.position), floats(face.angles))


BLENDSHAPES = Stream("face_blendshapes", "facs_au/BlendshapesArray", _pack, _unpack)


class RobotStep:
    gives = (BLENDSHAPES,)

    def __init__(self, options: Options, node: Node) -> None:
        self.needs = consumer_needs(options)
        self._options, self._node = options, node
        self._robot = RobotFace(load_joint_map(options.map or None), options.load_settings().robot)
        self._range = RangeService(node, options.range)
        self._movements = MovementsInput(node, lossless=bool(options.recording))
        size = LOSSLESS_QUEUE if options.recording else LIVE_QUEUE
        self._joints = node.publisher("joint_states", "sensor_msgs/JointState", size)
        self._silence, self._waited_s = Silence(node), 0.0
        if not options.recording:
            self._silence.watch(SILENT_S, REPEAT_S, self._without_frames)

    def process(self, moment: Moment) -> None:
        tracks, intensities = moment[LANDMARKS], self._movements.completed(moment)
        self._range.add(moment.stamp, intensities)
        self._robot.face_range = face_range = self._range.in_force
        with self._silence.broken_by(moment.header):
            self._waited_s = 0.0
            positions = self._robot.process(moment.stamp, tracks, intensities)
            self._send(in_ros_time(moment.header, self._options, self._node), positions)
        moment[BLENDSHAPES] = [blendshapes(*face, face_range) for face in zip(tracks, intensities, strict=True)]

    def _without_frames(self, header: ImageHeader, seconds: float) -> None:
        self._send(header, self._robot.wait(seconds - self._waited_s))
        self._waited_s = seconds

    def _send(self, header: ImageHeader, positions: Mapping[str, float]) -> None:
        self._joints.publish({"header": header, "name": positions.keys(), "position": list(positions.values())})
