"""`Intensities.movements` on a topic of its own, since the intensities' message has no field for them.

The topic lies under that of the intensities, so a second intensity node that is remapped takes it along.
"""

import threading
from dataclasses import replace
from typing import Any

from facs_au.live.node import LOSSLESS_QUEUE, Node
from facs_au.live.streams import INTENSITY, Moment
from facs_au.live.wire import Fields, header_of
from facs_au.results import Intensities

MOVEMENTS_TYPE = "facs_au/MovementsArray"
LIVE_PATIENCE_S, LOSSLESS_PATIENCE_S = 0.02, 1.0  # they are sent before the intensities, but travel apart


def movements_topic(node: Node) -> str:
    return f"{node.resolve(INTENSITY.topic)}/movements"


def pack_movements(moment: Moment) -> Fields:
    faces = [
        {"id": face.id, "names": face.movements.keys(), "intensity": list(face.movements.values())}
        for face in moment[INTENSITY]
    ]
    return {"header": moment.header, "faces": faces}


class MovementsInput:
    """Puts the movements back into received intensities. It works without them too, as from an older recording."""

    def __init__(self, node: Node, *, lossless: bool) -> None:
        self._patience_s = LOSSLESS_PATIENCE_S if lossless else LIVE_PATIENCE_S
        self._by_stamp: dict[int, Any] = {}
        self._arrival = threading.Condition()
        self._link = node.subscribe(movements_topic(node), MOVEMENTS_TYPE, self._receive, LOSSLESS_QUEUE)

    def completed(self, moment: Moment) -> list[Intensities]:
        stamp = moment.header.stamp_ns
        with self._arrival:
            self._arrival.wait_for(lambda: stamp in self._by_stamp or not self._link.connections, self._patience_s)
            faces = self._by_stamp.get(stamp, ())
        found = {face.id: dict(zip(face.names, map(float, face.intensity), strict=True)) for face in faces}
        return [replace(face, movements=found.get(face.id, {})) for face in moment[INTENSITY]]

    def _receive(self, message: Any) -> None:
        with self._arrival:
            self._by_stamp[header_of(message).stamp_ns] = message.faces
            if len(self._by_stamp) > LOSSLESS_QUEUE:
                del self._by_stamp[next(iter(self._by_stamp))]
            self._arrival.notify()
