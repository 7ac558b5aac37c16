"""Landmarks in, features out, and the calibration service."""

import threading
from pathlib import Path
from typing import Any

from facs_au.errors import FacsAuError, InputError
from facs_au.features.extractor import FeatureExtractor
from facs_au.live.node import Node
from facs_au.live.options import Options
from facs_au.live.streams import FEATURES, LANDMARKS, Moment
from facs_au.live.wire import Fields
from facs_au.neutral.profile import NeutralProfile
from facs_au.results import Features

SERVICE, SERVICE_TYPE = "facs_au/calibrate", "facs_au/Calibrate"
CAPTURE, FREEZE, RESET, SAVE, LOAD = ACTIONS = ("capture", "freeze", "reset", "save", "load")
CAPTURE_WAIT_S = 60.0


class FeaturesStep:
    needs = (LANDMARKS,)
    gives = (FEATURES,)

    def __init__(self, options: Options, node: Node) -> None:
        self._extractor = FeatureExtractor(options.load_model(), options.load_settings().neutral)
        self._lock = threading.Condition()  # the service runs on other threads; notified when a calibration ends
        self._node, self._changes = node, 0
        self._faces: list[Features] = []

        kept = node.recall("neutral", list[NeutralProfile])  # empty after a reset, which `neutral` must not undo
        if kept:
            self._extractor.neutral.load(kept[0])
        elif kept is None and options.neutral:
            self._extractor.neutral.load(NeutralProfile.load(options.neutral))
        self._kept = self._extractor.neutral.fixed

        node.report(lambda: {"calibration": " ".join(face.calibration.name.lower() for face in self._faces)})
        node.serve(SERVICE, SERVICE_TYPE, self._serve)

    def process(self, moment: Moment) -> None:
        with self._lock:
            moment[FEATURES] = self._faces = self._extractor.process(moment.stamp, moment[LANDMARKS])
            if self._extractor.neutral.fixed is not self._kept:
                self._note_change()
            elif self._extractor.neutral.refusal:
                self._lock.notify_all()

    def _note_change(self) -> None:
        self._kept = self._extractor.neutral.fixed
        self._node.keep("neutral", [self._kept] if self._kept else [])
        self._changes += 1
        self._lock.notify_all()

    def _serve(self, request: Any) -> Fields:
        action, path = request.action, request.path
        try:
            if action not in ACTIONS:
                raise InputError(f"there is no action {action!r}; choose from {', '.join(ACTIONS)}")
            if (path or action in (SAVE, LOAD)) and not Path(path).is_absolute():
                raise InputError(f"{action} needs the absolute path of a profile, not {path!r}")
            with self._lock:
                done = self._act(action, path)
                profile = self._extractor.neutral.profile() if path and action in (CAPTURE, FREEZE, SAVE) else None
            if profile is not None:
                profile.save(path)
                done += f", saved to {path}"
        except FacsAuError as error:
            return {"success": False, "message": str(error)}
        return {"success": True, "message": done}

    def _act(self, action: str, path: str) -> str:
        if action == CAPTURE:
            return f"the neutral face is captured from {self._capture().frames} frames"
        if action == SAVE:
            return "the neutral face"
        if action == FREEZE:
            self._extractor.neutral.freeze()
            done = "the neutral face is frozen"
        elif action == LOAD:
            self._extractor.neutral.load(NeutralProfile.load(path))
            done = f"the neutral face is loaded from {path}"
        else:
            self._extractor.neutral.reset()
            done = "every neutral face is forgotten"
        self._note_change()
        return done

    def _capture(self) -> NeutralProfile:
        if not self._faces:
            raise InputError("there is no face in view")
        neutral, before = self._extractor.neutral, self._changes
        neutral.capture()
        if not self._lock.wait_for(lambda: self._changes != before or neutral.refusal, CAPTURE_WAIT_S):
            raise InputError(
                f"the capture is not complete after {CAPTURE_WAIT_S:.0f} s and goes on; freeze or reset ends it"
            )
        if neutral.refusal:
            raise neutral.refusal
        if self._kept is None:
            raise InputError("the capture was called off by a reset")
        return self._kept
