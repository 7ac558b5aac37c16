"""The landmark stage that a model was trained on."""

from facs_au.errors import ModelError
from facs_au.frame import Frame
from facs_au.landmarks.follower import Follower
from facs_au.landmarks.tracker import Tracker
from facs_au.model import OPENFACE, OWN_LANDMARKS
from facs_au.results import Landmarks
from facs_au.settings import LandmarkSettings


def source_of(frame: Frame) -> str:
    """A `ModelInfo.landmark_source`."""
    return OWN_LANDMARKS if frame.faces is None else OPENFACE


def check_source(trained_on: str, given: str) -> None:
    """Each tracker puts the 68 points in places of its own, which another's model would read as expressions."""
    if trained_on != given:
        fitting = OPENFACE if given == OPENFACE else "default"
        raise ModelError(
            f"the model is for {trained_on} landmarks, and this input gives {given} ones; use the model `{fitting}`"
        )


class FaceFinder:
    """Tracks faces in images, or follows those that the frames bring. source: the model's."""

    def __init__(self, source: str, settings: LandmarkSettings, *, stills: bool = False) -> None:
        self._source = source
        self._tracker = Tracker(settings, stills=stills) if source == OWN_LANDMARKS else None
        self._follower = Follower(settings.max_faces, settings.keep_id_s, stills=stills)

    def process(self, frame: Frame) -> list[Landmarks]:
        check_source(self._source, source_of(frame))
        return self._tracker.process(frame) if self._tracker else self._follower.process(frame.stamp, frame.faces or ())
