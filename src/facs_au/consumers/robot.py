"""The robot face: faces in, joint positions out."""

import math
from collections.abc import Sequence

import numpy as np

from facs_au.common.per_face import Clock
from facs_au.consumers.face_range import FaceRange
from facs_au.consumers.joint_map import JointMap, load_joint_map, mirrored, read_inputs
from facs_au.results import Intensities, Landmarks
from facs_au.settings import RobotSettings, load_settings

LONGEST_STEP_S = 0.1  # a joint stands still through a gap in the frames, and must not make up for it in one leap


class RobotFace:
    """Mimics one person for as long as they are in view, and then the largest face.

    An input that cannot be seen keeps its value for a moment and then fades, which eases its joints back to rest.
    face_range: how far the person's face moves. It can be replaced at any time.
    """

    def __init__(
        self,
        joint_map: JointMap | None = None,
        settings: RobotSettings | None = None,
        face_range: FaceRange | None = None,
    ) -> None:
        joint_map = joint_map or load_joint_map()
        joints = joint_map.joints.values()
        self.names = tuple(joint_map.joints)
        self._settings, self.face_range = settings or load_settings().robot, face_range or FaceRange()
        inputs = list(dict.fromkeys(name for joint in joints for name in joint.gains))
        self._inputs = [mirrored(name) if joint_map.mirror else (name, 1) for name in inputs]
        self._gains = np.array([[joint.gains.get(name, 0.0) for name in inputs] for joint in joints])
        self._lowest, self._highest = np.array([joint.limits for joint in joints]).T
        self._rest = np.array([joint.rest for joint in joints])
        self._max_speeds = np.array([joint.max_speed for joint in joints])
        self._positions = self._rest
        self._values, self._unseen_s = np.zeros((2, len(self._inputs)))
        self._clock = Clock()
        self._person: int | None = None
        self._missing_s = math.inf
        self._waited = False

    def process(
        self, stamp: float, tracks: Sequence[Landmarks], intensities: Sequence[Intensities]
    ) -> dict[str, float]:
        """Each joint's position, for every frame, with or without a face."""
        seconds = self._clock.tick(stamp) * (not self._waited)
        ids, self._waited = [track.id for track in tracks], False
        if ids and self._person not in ids and self._missing_s >= self._settings.hold_s:
            self._person = ids[0]
        if self._person is None or self._person not in ids:
            return self._move(seconds, None)
        index = ids.index(self._person)
        return self._move(seconds, self._read(tracks[index], intensities[index]))

    def wait(self, seconds: float) -> dict[str, float]:
        """The positions after this much more time without a frame."""
        self._waited = True  # the next frame's interval is then spent already
        return self._move(seconds, None)

    def _read(self, track: Landmarks, face: Intensities) -> np.ndarray:
        values = read_inputs(track, face, self.face_range, self._settings.min_confidence)
        return np.array([sign * values[name] for name, sign in self._inputs])

    def _move(self, seconds: float, values: np.ndarray | None) -> dict[str, float]:
        settings = self._settings
        self._missing_s = self._missing_s + seconds if values is None else 0.0
        values = np.full(len(self._inputs), np.nan) if values is None else values
        seen = np.isfinite(values)
        self._unseen_s = np.where(seen, 0.0, self._unseen_s + seconds)
        fading_s = np.clip(self._unseen_s - settings.hold_s, 0, seconds)
        self._values = np.where(seen, values, self._values * np.exp(-fading_s / settings.ease_s))

        reach = self._max_speeds * min(seconds, LONGEST_STEP_S)
        wanted = self._rest + np.nan_to_num(self._gains @ self._values)
        positions = wanted.clip(self._positions - reach, self._positions + reach)
        self._positions = positions.clip(self._lowest, self._highest)
        return dict(zip(self.names, self._positions.tolist(), strict=True))
