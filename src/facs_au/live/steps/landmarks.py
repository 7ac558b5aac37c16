"""Images in, landmarks out."""

from dataclasses import replace

from facs_au.landmarks.finder import FaceFinder
from facs_au.live.node import Node
from facs_au.live.options import Options
from facs_au.live.streams import LANDMARKS, Moment

IDS_PER_START = 100_000
UNFIT_DEPTH_FRAMES = 30


class LandmarksStep:
    needs = ()
    gives = (LANDMARKS,)

    def __init__(self, options: Options, node: Node) -> None:
        self._tracker = FaceFinder(options.landmarks, options.load_settings().landmarks)
        self._node = node
        # The later nodes keep each face's state by its id, and outlive this one: a successor must not reuse ids.
        self._id_offset = node.recall("next_id_offset", int) or 0
        node.keep("next_id_offset", (self._id_offset + IDS_PER_START) % (1 << 30))
        self._depth_used: list[bool] = []
        self._unfit_depth = 0
        node.report(lambda: {"faces": len(self._depth_used), "faces_with_depth": sum(self._depth_used)})

    def process(self, moment: Moment) -> None:
        frame = moment.frame
        if frame is None:
            raise ValueError("the landmarks step must be the first of its node")
        faces = self._tracker.process(frame)
        moment[LANDMARKS] = [replace(face, id=face.id + self._id_offset) for face in faces]

        self._depth_used = [face.depth_used for face in faces]
        unfit = frame.depth is not None and faces and not any(self._depth_used)
        self._unfit_depth = self._unfit_depth + 1 if unfit else 0
        if self._unfit_depth >= UNFIT_DEPTH_FRAMES:
            self._node.warn("going on without depth: it is empty, too near, or not registered to the image")
