"""Landmarks in, TF frames and RViz markers out, each only while someone listens."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np

from facs_au.consumers.signals import SELLION, face_axes, gaze_axes
from facs_au.frame import ImageHeader
from facs_au.live.node import Node
from facs_au.live.options import Options
from facs_au.live.streams import LANDMARKS, Moment
from facs_au.live.wire import Fields, xyz
from facs_au.results import Landmarks

ARROW, SPHERE_LIST, TEXT_VIEW_FACING, DELETEALL = 0, 7, 9, 3  # constants of visualization_msgs/Marker
MARKER_LIFE_NS = 500_000_000
GAZE_M, LABEL_ABOVE_M = 0.15, 0.12
GREEN, YELLOW, WHITE = (0.6, 1, 0.6), (1, 0.9, 0.3), (1, 1, 1)


def face_name(node: Node, face_id: int) -> str:
    """A face's id as ROS4HRI has them, beginning with a letter. The namespace keeps two cameras' faces apart."""
    return re.sub(r"\W", "_", f"{node.namespace.lstrip('/')}f{face_id}")


def in_ros_time(header: ImageHeader, options: Options, node: Node) -> ImageHeader:
    """For TF, markers and joints. A file's own stamps are far from the robot's other frames, and begin again with
    each launch, so TF would neither connect nor accept them.
    """
    return header._replace(stamp_ns=node.now_ns()) if options.recording else header


class FramesStep:
    needs = (LANDMARKS,)
    gives = ()

    def __init__(self, options: Options, node: Node) -> None:
        self._options, self._node = options, node
        self._tf = node.publisher("/tf", "tf2_msgs/TFMessage", 100)
        self._markers = node.publisher("face_markers", "visualization_msgs/MarkerArray", 2)

    def process(self, moment: Moment) -> None:
        header = in_ros_time(moment.header, self._options, self._node)

        def for_faces(make: Callable[[Landmarks, str], Iterator[Fields]]) -> list[Fields]:
            parts = (part for face in moment[LANDMARKS] for part in make(face, face_name(self._node, face.id)))
            return [{"header": header, **part} for part in parts]

        if moment[LANDMARKS] and self._tf.connections:
            if header.frame_id:
                self._tf.publish({"transforms": for_faces(_transforms)})
            else:
                self._node.warn("the images have no frame_id, so the faces get no TF frames")
        if self._markers.connections:
            self._markers.publish({"markers": [{"header": header, "action": DELETEALL}, *for_faces(_markers)]})


def _transforms(face: Landmarks, name: str) -> Iterator[Fields]:
    for prefix, axes in (("face", face_axes(face)), ("gaze", gaze_axes(face))):
        axis = cv2.Rodrigues(axes)[0].ravel()
        half = math.hypot(*axis) / 2
        turn = xyz((*axis / 2 * np.sinc(half / math.pi), math.cos(half)))
        transform = {"translation": xyz(face.points_m[SELLION]), "rotation": turn}
        yield {"child_frame_id": f"{prefix}_{name}", "transform": transform}


def _markers(face: Landmarks, name: str) -> Iterator[Fields]:
    def marker(part: str, kind: int, rgb: Any, scale: Any, place: Any = (), **more: Any) -> Fields:
        pose = {"position": xyz(place), "orientation": {"w": 1}}
        look = {"color": dict(zip("rgb", rgb, strict=True), a=1), "scale": xyz(scale), "lifetime": MARKER_LIFE_NS}
        return {"ns": part, "id": face.id, "type": kind, "pose": pose, **look, **more}

    sellion = face.points_m[SELLION]
    yield marker("landmarks", SPHERE_LIST, GREEN, (0.004,) * 3, points=map(xyz, face.points_m))
    yield marker("gaze", ARROW, YELLOW, (0.004, 0.01, 0), points=map(xyz, (sellion, sellion + GAZE_M * face.gaze)))
    above = sellion + LABEL_ABOVE_M * face_axes(face)[:, 2]
    yield marker("label", TEXT_VIEW_FACING, WHITE, (0, 0, 0.025), above, text=name)
