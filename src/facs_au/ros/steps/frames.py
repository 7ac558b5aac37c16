"""Landmarks in, TF frames and RViz markers out, each only while someone listens."""

import math
import re
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
import rospy
from geometry_msgs.msg import Point, Quaternion, Transform, TransformStamped, Vector3
from std_msgs.msg import ColorRGBA
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from facs_au.consumers.signals import SELLION, face_axes, gaze_axes
from facs_au.results import Landmarks
from facs_au.ros.health import Health
from facs_au.ros.options import Options
from facs_au.ros.plumbing import publish
from facs_au.ros.streams import LANDMARKS, Moment

MARKER_LIFE = rospy.Duration(0, 500_000_000)
GAZE_M, LABEL_ABOVE_M = 0.15, 0.12
GREEN, YELLOW, WHITE = ColorRGBA(0.6, 1, 0.6, 1), ColorRGBA(1, 0.9, 0.3, 1), ColorRGBA(1, 1, 1, 1)


def face_name(face_id: int) -> str:
    """A face's id as ROS4HRI has them, beginning with a letter. The namespace keeps two cameras' faces apart."""
    return re.sub(r"\W", "_", f"{rospy.get_namespace().lstrip('/')}f{face_id}")


class FramesStep:
    needs = (LANDMARKS,)
    gives = ()

    def __init__(self, options: Options, health: Health) -> None:
        self._health = health
        self._tf = rospy.Publisher("/tf", TFMessage, queue_size=100)
        self._markers = rospy.Publisher("face_markers", MarkerArray, queue_size=2)

    def process(self, moment: Moment) -> None:
        header, faces = moment.header, moment[LANDMARKS]
        if faces and self._tf.get_num_connections():
            if header.frame_id:
                publish(self._tf, TFMessage([each for face in faces for each in _transforms(header, face)]))
            else:
                self._health.warn("the images have no frame_id, so the faces get no TF frames")
        if self._markers.get_num_connections():
            markers = [each for face in faces for each in _markers(header, face)]
            publish(self._markers, MarkerArray([Marker(header=header, action=Marker.DELETEALL), *markers]))


def _transforms(header: Any, face: Landmarks) -> Iterator[Any]:
    for name, axes in (("face", face_axes(face)), ("gaze", gaze_axes(face))):
        axis = cv2.Rodrigues(axes)[0].ravel()
        half = math.hypot(*axis) / 2
        turn = Quaternion(*(axis / 2 * np.sinc(half / math.pi)).tolist(), math.cos(half))
        place = Vector3(*face.points_m[SELLION].tolist())
        yield TransformStamped(header, f"{name}_{face_name(face.id)}", Transform(place, turn))


def _markers(header: Any, face: Landmarks) -> Iterator[Any]:
    def marker(name: str, kind: int, colour: Any, scale: tuple[float, ...], points: Any = (), **more: Any) -> Any:
        points = [Point(*point.tolist()) for point in points]
        made = Marker(header=header, ns=name, id=face.id, type=kind, color=colour, points=points, **more)
        made.scale, made.lifetime, made.pose.orientation.w = Vector3(*scale), MARKER_LIFE, 1
        return made

    sellion = face.points_m[SELLION]
    yield marker("landmarks", Marker.SPHERE_LIST, GREEN, (0.004,) * 3, face.points_m)
    yield marker("gaze", Marker.ARROW, YELLOW, (0.004, 0.01, 0), (sellion, sellion + GAZE_M * face.gaze))
    label = marker("label", Marker.TEXT_VIEW_FACING, WHITE, (0, 0, 0.025), text=face_name(face.id))
    label.pose.position = Point(*(sellion + LABEL_ABOVE_M * face_axes(face)[:, 2]).tolist())
    yield label
