"""Each face on the topics of ROS4HRI (REP 155), in the messages of the user's own hri_msgs."""

import threading
from functools import partial
from typing import Any

import numpy as np

from facs_au.common.imaging import Box, cut_out
from facs_au.consumers.expression import ExpressionScores, expression
from facs_au.consumers.signals import EYES, weight
from facs_au.errors import SettingsError
from facs_au.frame import Frame, ImageHeader
from facs_au.live.node import Node, Publisher
from facs_au.live.options import Options
from facs_au.live.steps.frames import face_name
from facs_au.live.streams import INTENSITY, LANDMARKS, Moment
from facs_au.live.wire import Fields, header_of, image_fields, ros_class
from facs_au.results import Landmarks

PREFIX = "/humans/faces"
AU_SLOTS = 99
CROP_SIDES = {f"{PREFIX}/{side}": f"the {side} of the cropped faces, in pixels" for side in ("width", "height")}
DEFAULT_SIDE, MIN_SIDE, MAX_SIDE = 128, 8, 4096
TRACKED = "hri_msgs/IdsList"
FACE_TOPICS = {
    "roi": "hri_msgs/NormalizedRegionOfInterest2D",
    "cropped": "sensor_msgs/Image",
    "landmarks": "hri_msgs/FacialLandmarks",
    "facs": "hri_msgs/FacialActionUnits",
}
# Ours, and the constants of hri_msgs/Expression. Those are sent as they are, since ROS 1 keeps their quotation marks.
EXPRESSION_CONSTANTS = {
    "neutral": "NEUTRAL",
    "happiness": "HAPPY",
    "sadness": "SAD",
    "surprise": "SURPRISED",
    "fear": "SCARED",
    "anger": "ANGRY",
    "disgust": "DISGUSTED",
}


def _face_topics(options: Options) -> dict[str, str]:
    return FACE_TOPICS | ({"expression": "hri_msgs/Expression"} if options.expression else {})


def require_hri_msgs(options: Options) -> None:
    try:
        for kind in (TRACKED, *_face_topics(options).values()):
            ros_class(kind)
    except (ImportError, AttributeError) as error:
        raise SettingsError(
            f"hri:=true needs hri_msgs ({error}): install ros-noetic-hri-msgs or ros-jazzy-hri-msgs, or build "
            "your ROS version's branch of github.com/ros4hri/hri_msgs in a workspace and source that"
        ) from error


class HriStep:
    """Runs in the node that has the images, and does nothing without `hri`. A face's topics last as long as it does."""

    needs = (LANDMARKS,)
    gives = ()

    def __init__(self, options: Options, node: Node) -> None:
        self._node, self._on = node, options.hri
        self._faces: dict[int, dict[str, Publisher]] = {}
        self._lock, self._topics = threading.Lock(), _face_topics(options)
        if self._on:
            require_hri_msgs(options)
            self._cropped = partial(_cropped, _crop_size(node))
            self._tracked = node.publisher(f"{PREFIX}/tracked", TRACKED)
            node.subscribe(INTENSITY.topic, INTENSITY.kind, self._send_aus)

    def process(self, moment: Moment) -> None:
        if not self._on or moment.frame is None:
            return
        header, faces = moment.header, {face.id: face for face in moment[LANDMARKS]}
        with self._lock:
            for gone in self._faces.keys() - faces.keys():
                for publisher in self._faces.pop(gone).values():
                    publisher.close()
            self._faces |= {new: self._advertise(new) for new in faces.keys() - self._faces.keys()}
        self._tracked.publish({"header": header, "ids": [face_name(self._node, each) for each in faces]})
        for face in faces.values():
            for name, make in (("roi", _roi), ("cropped", self._cropped), ("landmarks", _landmarks)):
                if (publisher := self._faces[face.id][name]).connections:
                    publisher.publish(make(header, moment.frame, face))

    def _advertise(self, face_id: int) -> dict[str, Publisher]:
        folder = f"{PREFIX}/{face_name(self._node, face_id)}"
        return {name: self._node.publisher(f"{folder}/{name}", kind) for name, kind in self._topics.items()}

    def _send_aus(self, message: Any) -> None:
        for face in INTENSITY.results(message):
            intensity, confidence = np.zeros((2, AU_SLOTS))
            intensity[list(face.aus)] = np.nan_to_num([weight(face, au) for au in face.aus])
            confidence[list(face.aus)] = face.confidence  # 0 is how ROS4HRI says "not measured"
            units = {"header": header_of(message), "intensity": intensity, "confidence": confidence}
            with self._lock:
                if publishers := self._faces.get(face.id):
                    publishers["facs"].publish(units)
                    if "expression" in publishers and (shown := expression(face)).name:
                        publishers["expression"].publish(_expression(header_of(message), shown))


def _expression(header: ImageHeader, shown: ExpressionScores) -> Fields:
    constant = EXPRESSION_CONSTANTS[shown.name]
    name = getattr(ros_class("hri_msgs/Expression"), constant, constant.lower())
    return {"header": header, "expression": name, "confidence": shown.scores[shown.name]}


def _roi(header: ImageHeader, frame: Frame, face: Landmarks) -> Fields:
    points = _normalised(face.pixels, frame)
    (left, top), (right, bottom) = points.min(0), points.max(0)
    return {"header": header, "xmin": left, "ymin": top, "xmax": right, "ymax": bottom, "c": face.confidence}


def _landmarks(header: ImageHeader, frame: Frame, face: Landmarks) -> Fields:
    """The middle of each eye stands in for its pupil."""
    points = _normalised(np.r_[face.pixels, [face.pixels[eye].mean(0) for eye in EYES]], frame)
    marks = [{"x": x, "y": y, "c": face.confidence} for x, y in points.tolist()]
    return {"header": header, "landmarks": marks, "height": frame.image.shape[0], "width": frame.image.shape[1]}


def _normalised(pixels: np.ndarray, frame: Frame) -> np.ndarray:
    return ((pixels + 0.5) / frame.image.shape[1::-1]).clip(0, 1)


def _crop_size(node: Node) -> list[int]:
    given = node.parameters(CROP_SIDES)
    sides = [str(given.get(name, DEFAULT_SIDE)) for name in CROP_SIDES]
    if not all(side.isdecimal() and MIN_SIDE <= int(side) <= MAX_SIDE for side in sides):
        raise SettingsError(f"{' and '.join(CROP_SIDES)} are whole numbers from {MIN_SIDE} to {MAX_SIDE}, not {sides}")
    return list(map(int, sides))


def _cropped(size: list[int], header: ImageHeader, frame: Frame, face: Landmarks) -> Fields:
    """Scaled, centred and padded with black, as ROS4HRI asks."""
    low, high = face.pixels.min(0), face.pixels.max(0)
    x, y = ((low + high) / 2).tolist()
    width, height = size
    side, crop = min(size), np.zeros((height, width, 3), np.uint8)
    square = cut_out(frame, Box(x, y, float((high - low).max()), 0.0), side)
    crop[(height - side) // 2 :, (width - side) // 2 :][:side, :side] = square[..., ::-1]
    return image_fields(header, crop, "bgr8")
