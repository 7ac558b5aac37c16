"""Landmarks and intensities in, blendshapes and joint positions out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import rospy
from sensor_msgs.msg import JointState

from facs_au.consumers.blendshapes import blendshapes
from facs_au.consumers.joint_map import EXAMPLE, load_joint_map
from facs_au.consumers.robot import RobotFace
from facs_au.ros.consumer_messages import BLENDSHAPES
from facs_au.ros.health import Health
from facs_au.ros.node import LIVE_QUEUE, LOSSLESS_QUEUE
from facs_au.ros.options import Options
from facs_au.ros.parameter import print_parameter
from facs_au.ros.plumbing import publish
from facs_au.ros.silence import Silence
from facs_au.ros.steps.consumer import consumer_needs
from facs_au.ros.streams import INTENSITY, LANDMARKS, Moment

SILENT_S, REPEAT_S = 0.3, 1 / 30


class RobotStep:
    gives = (BLENDSHAPES,)

    def __init__(self, options: Options, health: Health) -> None:
        self.needs = consumer_needs(options)
        self._robot = RobotFace(load_joint_map(rospy.get_param("~map", None)), options.load_settings().robot)
        size = LOSSLESS_QUEUE if options.recording else LIVE_QUEUE
        self._joints = rospy.Publisher("joint_states", JointState, tcp_nodelay=True, queue_size=size)
        self._silence, self._waited_s = Silence(), 0.0
        if not options.recording:
            self._silence.watch(SILENT_S, REPEAT_S, self._without_frames)

    def process(self, moment: Moment) -> None:
        tracks, intensities = moment[LANDMARKS], moment[INTENSITY]
        with self._silence.broken_by(moment.header):
            self._waited_s = 0.0
            self._send(moment.header, self._robot.process(moment.stamp, tracks, intensities))
        moment[BLENDSHAPES] = [blendshapes(*face) for face in zip(tracks, intensities, strict=True)]

    def _without_frames(self, header: Any, seconds: float) -> None:
        self._send(header, self._robot.wait(seconds - self._waited_s))
        self._waited_s = seconds

    def _send(self, header: Any, positions: Mapping[str, float]) -> None:
        publish(self._joints, JointState(header=header, name=list(positions), position=list(positions.values())))


def check_map(name: str) -> int:
    """Prints the map's absolute path for roslaunch, which stops before any node starts if the map is bad."""
    path = Path(name or EXAMPLE).expanduser().absolute()

    def tried_out() -> str:
        load_joint_map(path)
        return str(path)

    return print_parameter(tried_out)
