"""Which of the faces is the driver's."""

import math
from collections.abc import Sequence

import numpy as np

from facs_au.consumers.episodes import SLACK_S
from facs_au.results import Landmarks
from facs_au.settings import SeatSettings

CHOOSING_S = 1.0  # a face holds the seat after this long; the first to be found may be a passenger, or no face
MEMORY_S = 20.0  # of where the driver's head usually is
DEPTH_WEIGHT = 0.5  # drivers lean, seats slide, and without depth the distance is a guess


class Seat:
    """The driver is followed by id. After a loss, only a face at the driver's place takes over, and never one that
    was seen beside the driver."""

    def __init__(self, settings: SeatSettings) -> None:
        self._settings = settings
        self._place = None if settings.position_m is None else np.array(settings.position_m)
        self._seen_s = 0.0
        self._passengers: set[int] = set()
        self.driver_id: int | None = None

    def find(self, seconds: float, faces: Sequence[Landmarks]) -> int | None:
        """The driver's index among the faces, which come largest first. seconds: what this frame stands for."""
        if not faces:
            return None
        ids, learning = [face.id for face in faces], self._settings.position_m is None
        if self._place is None or (learning and self._seen_s < CHOOSING_S - SLACK_S):
            index = 0
            if ids[0] != self.driver_id:
                self._place, self._seen_s = faces[0].position_m.astype(float), 0.0
        elif self.driver_id is not None and self.driver_id in ids:
            index = ids.index(self.driver_id)
        else:
            distances = [math.inf if face.id in self._passengers else self._distance(face) for face in faces]
            index = int(np.argmin(distances))
            if not distances[index] <= self._settings.radius_m:
                return None
        self.driver_id = ids[index]
        self._passengers = set(ids) - {self.driver_id}
        if learning:
            self._seen_s = min(self._seen_s + seconds, MEMORY_S)
            self._place += (faces[index].position_m - self._place) * (seconds / self._seen_s if seconds else 0)
        return index

    def _distance(self, face: Landmarks) -> float:
        return math.hypot(*(face.position_m - self._place) * (1, 1, DEPTH_WEIGHT))
