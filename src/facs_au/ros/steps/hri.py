"""Each face on the topics of ROS4HRI (REP 155), in the messages of the user's own hri_msgs."""

import threading
from importlib import import_module
from typing import Any

import cv2
import numpy as np
import rospy
from sensor_msgs.msg import Image

from facs_au.common.imaging import Box, cut_out
from facs_au.consumers.signals import EYES, weight
from facs_au.errors import SettingsError
from facs_au.frame import Frame
from facs_au.results import Landmarks
from facs_au.ros.health import Health
from facs_au.ros.options import Options
from facs_au.ros.plumbing import publish, subscribe
from facs_au.ros.steps.frames import face_name
from facs_au.ros.streams import INTENSITY, LANDMARKS, Moment

PREFIX = "/humans/faces"
CROP, AU_SLOTS = 128, 99
NEEDED = (
    "IdsList",
    "NormalizedRegionOfInterest2D",
    "NormalizedPointOfInterest2D",
    "FacialLandmarks",
    "FacialActionUnits",
)


def hri_messages() -> Any:
    try:
        messages = import_module("hri_msgs.msg")
        for name in NEEDED:
            getattr(messages, name)
    except (ImportError, AttributeError) as error:
        raise SettingsError(
            f"hri:=true needs hri_msgs ({error}): install ros-noetic-hri-msgs, or build the ROS 1 branch of "
            "github.com/ros4hri/hri_msgs in a workspace and source that"
        ) from error
    return messages


class HriStep:
    """Runs in the node that has the images, and does nothing without `hri`. A face's topics last as long as it does."""

    needs = (LANDMARKS,)
    gives = ()

    def __init__(self, options: Options, health: Health) -> None:
        self._hri: Any = hri_messages() if options.hri else None
        self._faces: dict[int, dict[str, Any]] = {}
        self._lock = threading.Lock()
        if self._hri:
            self._tracked = rospy.Publisher(f"{PREFIX}/tracked", self._hri.IdsList, queue_size=10)
            subscribe(INTENSITY.topic, INTENSITY.message_type, self._send_aus)

    def process(self, moment: Moment) -> None:
        if not self._hri or moment.frame is None:
            return
        header, faces = moment.header, {face.id: face for face in moment[LANDMARKS]}
        with self._lock:
            for gone in self._faces.keys() - faces.keys():
                for publisher in self._faces.pop(gone).values():
                    publisher.unregister()
            self._faces |= {new: self._advertise(new) for new in faces.keys() - self._faces.keys()}
        publish(self._tracked, self._hri.IdsList(header=header, ids=list(map(face_name, faces))))
        for face in faces.values():
            for name, make in (("roi", self._roi), ("cropped", _cropped), ("landmarks", self._landmarks)):
                if (publisher := self._faces[face.id][name]).get_num_connections():
                    publish(publisher, make(header, moment.frame, face))

    def _advertise(self, face_id: int) -> dict[str, Any]:
        hri, folder = self._hri, f"{PREFIX}/{face_name(face_id)}"
        kinds = {"roi": hri.NormalizedRegionOfInterest2D, "cropped": Image}
        kinds |= {"landmarks": hri.FacialLandmarks, "facs": hri.FacialActionUnits}
        return {name: rospy.Publisher(f"{folder}/{name}", kind, queue_size=10) for name, kind in kinds.items()}

    def _roi(self, header: Any, frame: Frame, face: Landmarks) -> Any:
        points = _normalised(face.pixels, frame)
        (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
        region = self._hri.NormalizedRegionOfInterest2D
        return region(header=header, xmin=left, ymin=top, xmax=right, ymax=bottom, c=face.confidence)

    def _landmarks(self, header: Any, frame: Frame, face: Landmarks) -> Any:
        """The middle of each eye stands in for its pupil."""
        points = _normalised(np.r_[face.pixels, [face.pixels[eye].mean(0) for eye in EYES]], frame)
        marks = [self._hri.NormalizedPointOfInterest2D(x=x, y=y, c=face.confidence) for x, y in points.tolist()]
        height, width = frame.image.shape[:2]
        return self._hri.FacialLandmarks(header=header, landmarks=marks, height=height, width=width)

    def _send_aus(self, message: Any) -> None:
        for face in map(INTENSITY.unpack, message.faces):
            intensity, confidence = np.zeros((2, AU_SLOTS))
            intensity[list(face.aus)] = np.nan_to_num([weight(face, au) for au in face.aus])
            confidence[list(face.aus)] = face.confidence  # 0 is how ROS4HRI says "not measured"
            units = {"header": message.header, "intensity": intensity.tolist(), "confidence": confidence.tolist()}
            with self._lock:
                if face.id in self._faces:
                    publish(self._faces[face.id]["facs"], self._hri.FacialActionUnits(**units))


def _normalised(pixels: np.ndarray, frame: Frame) -> np.ndarray:
    return ((pixels + 0.5) / frame.image.shape[1::-1]).clip(0, 1)


def _cropped(header: Any, frame: Frame, face: Landmarks) -> Any:
    low, high = face.pixels.min(0), face.pixels.max(0)
    x, y = ((low + high) / 2).tolist()
    crop = cv2.cvtColor(cut_out(frame, Box(x, y, float((high - low).max()), 0.0), CROP), cv2.COLOR_RGB2BGR)
    return Image(header, CROP, CROP, "bgr8", False, 3 * CROP, crop.tobytes())
