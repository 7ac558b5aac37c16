"""The pipeline's topics, and the record of one image that a node's steps fill in."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from facs_au.frame import Frame, ImageHeader
from facs_au.live import messages
from facs_au.live.wire import Fields

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Stream(Generic[Result]):
    """A topic with one message for each image, which holds its header and one stage's results.

    per_face: the results stand in `faces[]`, each with an `id`. Otherwise there is one, which is the whole message.
    """

    topic: str
    kind: str
    pack: Callable[[Result], Fields]
    unpack: Callable[[Any], Result]
    per_face: bool = True

    def message(self, header: ImageHeader, results: list[Result]) -> Fields:
        packed = list(map(self.pack, results))
        return {"header": header, **({"faces": packed} if self.per_face else packed[0])}

    def results(self, message: Any) -> list[Result]:
        return list(map(self.unpack, message.faces if self.per_face else [message]))


LANDMARKS = Stream("face_landmarks", "facs_au/FaceLandmarksArray", messages.pack_landmarks, messages.unpack_landmarks)
FEATURES = Stream("au_features", "facs_au/AUFeaturesArray", messages.pack_features, messages.unpack_features)
INTENSITY = Stream("au_intensity", "facs_au/AUIntensityArray", messages.pack_intensities, messages.unpack_intensities)
ACTIVATION = Stream(
    "au_activation", "facs_au/AUActivationArray", messages.pack_activations, messages.unpack_activations
)
STREAMS = (LANDMARKS, FEATURES, INTENSITY, ACTIVATION)  # in the order of `Face`'s fields


@dataclass
class Moment:
    """One image and what is known of it so far; `moment[FEATURES]` is the list of its faces' features."""

    header: ImageHeader
    stamp: float
    frame: Frame | None = None  # only in the node that reads the images
    started: float = field(default_factory=time.monotonic)
    _results: dict[Stream[Any], list[Any]] = field(default_factory=dict)

    def __getitem__(self, stream: Stream[Result]) -> list[Result]:
        return self._results[stream]

    def __setitem__(self, stream: Stream[Result], faces: list[Result]) -> None:
        self._results[stream] = faces

    def message(self, stream: Stream[Any]) -> Fields:
        message = dict(stream.message(self.header, self[stream]))
        if stream is LANDMARKS and self.frame is not None:
            message["image_height"], message["image_width"] = self.frame.image.shape[:2]
        return message
