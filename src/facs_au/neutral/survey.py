"""Each person's neutral face from a whole recording, for a second pass over it."""

from collections import defaultdict

import numpy as np

from facs_au.aus import REGIONS
from facs_au.model.manifest import EncoderInfo
from facs_au.neutral.observation import Observation, RegionMap

MAX_KEPT = 256  # frames of a track, spread evenly
CALMEST_SHARE, FEWEST_FRAMES = 0.25, 3
MIN_CONFIDENCE = 0.5
# A whole recording shows the calmest that a person gets, so that may be this far past the model's limit for rest.
ALLOWANCE = 1.5


class NeutralSurvey:
    """Takes every face of a first pass. It keeps no picture, and under a megabyte for each track."""

    def __init__(self, info: EncoderInfo) -> None:
        self._regions, self._same_person = RegionMap(info), info.same_person[0]
        self._kept: dict[int, list[Observation]] = defaultdict(list)
        self._counts: dict[int, int] = defaultdict(int)
        self._frames: dict[int, tuple[int, int]] = {}  # the first and the last of each track

    def add(self, frame: int, face_id: int, seen: Observation) -> None:
        self._frames[face_id] = self._frames.get(face_id, (frame,))[0], frame
        kept, count = self._kept[face_id], self._counts[face_id]
        self._counts[face_id] += 1
        if count % (1 << (count // MAX_KEPT).bit_length()) == 0:
            kept.append(seen)
            if len(kept) > MAX_KEPT:
                del kept[1::2]

    def resting(self) -> dict[int, list[list[Observation]]]:
        """For each id, and each region, its person's calmest frames; none if the region never rests."""
        results: dict[int, list[list[Observation]]] = {}
        for ids in self._people():
            frames = [seen for face_id in ids for seen in self._kept[face_id]]
            calmest = [self._calmest(frames, region) for region in range(len(REGIONS))]
            results |= dict.fromkeys(ids, calmest)
        return results

    def _calmest(self, frames: list[Observation], region: int) -> list[Observation]:
        regions, clear = self._regions, [seen for seen in frames if seen.confidence[region] >= MIN_CONFIDENCE]
        calmest = sorted(clear, key=lambda seen: regions.unrest(seen.activity)[region])
        calmest = calmest[: max(FEWEST_FRAMES, round(CALMEST_SHARE * len(calmest)))]
        return [seen for seen in calmest if regions.peaks(seen.activity / regions.rest_limits)[region] < ALLOWANCE]

    def _people(self) -> list[list[int]]:
        """Tracks are one person's if they look alike, and were never in view together."""
        people: list[tuple[np.ndarray | None, list[int]]] = []
        for face_id in sorted(self._kept, key=lambda each: -self._counts[each]):
            own, (first, last) = _signature(self._kept[face_id]), self._frames[face_id]
            for other, ids in people:
                apart = all(end < first or last < start for start, end in map(self._frames.__getitem__, ids))
                if apart and own is not None and other is not None and own @ other >= self._same_person:
                    ids.append(face_id)
                    break
            else:
                people.append((own, [face_id]))
        return [ids for _, ids in people]


def _signature(frames: list[Observation]) -> np.ndarray | None:
    weighted = [seen.signature * seen.confidence.min() for seen in frames if seen.signature is not None]
    total = np.sum(weighted, axis=0)
    return total / np.linalg.norm(total) if total.any() else None
