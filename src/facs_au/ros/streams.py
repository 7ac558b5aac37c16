"""The pipeline's topics, and the record of one image that a node's steps fill in."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from rospy.numpy_msg import numpy_msg

import facs_au.msg as msg
from facs_au.frame import Frame
from facs_au.ros import messages

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Stream(Generic[Result]):
    """A topic whose messages hold a header and one stage's result for each face."""

    topic: str
    message_type: Any
    pack: Callable[[Result], Any]
    unpack: Callable[[Any], Result]

    def message(self, header: Any, results: list[Result]) -> Any:
        return self.message_type(header=header, faces=[self.pack(face) for face in results])


LANDMARKS = Stream(
    "face_landmarks", numpy_msg(msg.FaceLandmarksArray), messages.pack_landmarks, messages.unpack_landmarks
)
FEATURES = Stream("au_features", numpy_msg(msg.AUFeaturesArray), messages.pack_features, messages.unpack_features)
INTENSITY = Stream(
    "au_intensity", numpy_msg(msg.AUIntensityArray), messages.pack_intensities, messages.unpack_intensities
)
ACTIVATION = Stream(
    "au_activation", numpy_msg(msg.AUActivationArray), messages.pack_activations, messages.unpack_activations
)
STREAMS = (LANDMARKS, FEATURES, INTENSITY, ACTIVATION)


@dataclass
class Moment:
    """One image and what is known of it so far; `moment[FEATURES]` is the list of its faces' features."""

    header: Any
    stamp: float
    frame: Frame | None = None  # only in the node that reads the images
    started: float = field(default_factory=time.monotonic)
    _results: dict[Stream[Any], list[Any]] = field(default_factory=dict)

    def __getitem__(self, stream: Stream[Result]) -> list[Result]:
        return self._results[stream]

    def __setitem__(self, stream: Stream[Result], faces: list[Result]) -> None:
        self._results[stream] = faces

    def message(self, stream: Stream[Any]) -> Any:
        message = stream.message(self.header, self[stream])
        if stream is LANDMARKS and self.frame is not None:
            message.image_height, message.image_width = self.frame.image.shape[:2]
        return message
