"""Remember detections that were no face, so that a pattern in the room is not measured in every frame."""

from typing import NamedTuple

from facs_au.landmarks.detector import Detection

SAME_PLACE = 0.25  # of the box's size
CLEARER = 0.1  # a detection whose score has risen by this much is tried at once
WAIT_SHARE = 0.3  # a place waits for this share of the time that it has been rejected
LONGEST_WAIT_S = 10.0
STRONG_SCORE, STRONG_WAIT_S = 0.5, 0.15  # such a detection may be a face in profile, which can turn at any moment


class _Rejection(NamedTuple):
    detection: Detection
    since: float
    last: float


class Backoff:
    def __init__(self) -> None:
        self._places: list[_Rejection] = []

    def worth_trying(self, detection: Detection, stamp: float) -> bool:
        known = self._at(detection)
        if known is None or detection.score > known.detection.score + CLEARER:
            return True
        longest = STRONG_WAIT_S if detection.score > STRONG_SCORE else LONGEST_WAIT_S
        return stamp - known.last >= min(WAIT_SHARE * (known.last - known.since), longest)

    def note(self, detection: Detection, stamp: float, *, rejected: bool) -> None:
        known = self._at(detection)
        self._places = [each for each in self._places if each is not known and stamp - each.last < 2 * LONGEST_WAIT_S]
        if rejected:
            self._places.append(_Rejection(detection, known.since if known else stamp, stamp))

    def _at(self, detection: Detection) -> _Rejection | None:
        return next((each for each in self._places if each.detection.box.overlaps(detection.box, SAME_PLACE)), None)
