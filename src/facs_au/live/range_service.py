"""Both ends of the robot node's service that guides a person through a few faces, and then uses their range."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from facs_au.consumers.face_range import FaceRange, RangeRecording
from facs_au.errors import FacsAuError, InputError
from facs_au.live.node import Node
from facs_au.live.steps.features import SERVICE_TYPE
from facs_au.live.wire import Fields
from facs_au.results import Intensities

RANGE_SERVICE = "facs_au/calibrate_range"
START, PROMPT, FINISH = "start", "prompt", "finish"
PROMPT_WAIT_S = 5.0
Spans = dict[str, tuple[float, float]]


def guide(call: Callable[[str, str], str], path: Path | None, say: Callable[[str], None]) -> str:
    """The client's part. call: takes an action and a path, and gives the node's answer."""
    prompt, said = call(START, ""), ""
    while prompt:
        if prompt != said:
            say(said := prompt)
        prompt = call(PROMPT, "")
    return call(FINISH, str(path.absolute()) if path else "")


class RangeService:
    """The range in force changes only on `finish`, so a client that is interrupted changes nothing."""

    def __init__(self, node: Node, path: str) -> None:
        kept = node.recall("range", Spans)
        self.in_force = FaceRange(kept) if kept else FaceRange.load(path) if path else FaceRange()
        self._node, self._change = node, threading.Condition()
        self._recording: RangeRecording | None = None
        self._told: str | None = None
        node.serve(RANGE_SERVICE, SERVICE_TYPE, self._serve)

    def add(self, stamp: float, faces: Sequence[Intensities]) -> None:
        with self._change:
            if self._recording and self._recording.prompt:
                self._recording.add(stamp, faces)
                self._change.notify_all()

    def _serve(self, request: Any) -> Fields:
        try:
            with self._change:
                return {"success": True, "message": self._act(request.action, request.path)}
        except FacsAuError as error:
            return {"success": False, "message": str(error)}

    def _act(self, action: str, path: str) -> str:
        if action == START:
            self._recording, self._told = RangeRecording(), None
        if (recording := self._recording) is None or action not in (START, PROMPT, FINISH):
            raise InputError(f"the actions are {START}, then {PROMPT} until its answer is empty, and then {FINISH}")
        if action != FINISH:
            self._change.wait_for(lambda: recording.prompt != self._told, PROMPT_WAIT_S)
            self._told = recording.prompt
            return self._told or ""
        if path and not Path(path).is_absolute():
            raise InputError(f"{FINISH} needs an absolute path, not {path!r}")
        self.in_force = recording.result()
        self._node.keep("range", self.in_force.spans)
        if path:
            self.in_force.save(path)
        return self.in_force.summary() + f"; saved to {path}" * bool(path)
