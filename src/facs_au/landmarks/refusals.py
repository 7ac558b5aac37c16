"""Remember detections that were no face, so that a pattern in the room is not measured in every frame."""

from typing import NamedTuple

from facs_au.landmarks.detector import Detection

SAME_PLACE = 0.25  # of the box's size
SURE, CLEARER = 0.5, 0.1  # a detection with this score, or this much more than before, is tried at once
PATIENCE, LONGEST_WAIT_S = 0.3, 10.0  # a place waits for this share of the time that it has been refused


class _Refusal(NamedTuple):
    detection: Detection
    since: float
    last: float


class Refusals:
    def __init__(self) -> None:
        self._places: list[_Refusal] = []

    def worth_trying(self, detection: Detection, stamp: float) -> bool:
        known = self._at(detection)
        if known is None or detection.score > min(known.detection.score + CLEARER, SURE):
            return True
        return stamp - known.last >= min(PATIENCE * (known.last - known.since), LONGEST_WAIT_S)

    def note(self, detection: Detection, stamp: float, *, refused: bool) -> None:
        known = self._at(detection)
        self._places = [each for each in self._places if each is not known and stamp - each.last < 2 * LONGEST_WAIT_S]
        if refused:
            self._places.append(_Refusal(detection, known.since if known else stamp, stamp))

    def _at(self, detection: Detection) -> _Refusal | None:
        return next((each for each in self._places if each.detection.box.overlaps(detection.box, SAME_PLACE)), None)
