"""How far one person's face moves, so that their fullest smile or frown can give a robot's full travel."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facs_au.common.files import replacing
from facs_au.common.per_face import Clock
from facs_au.consumers.signals import LEVEL_NAMES, levels, share
from facs_au.errors import InputError, SettingsError
from facs_au.results import Intensities
from facs_au.settings import Section, checked, read_yaml

KIND, FORMAT_VERSION = "face range", 1
HELD_S = 0.5  # a level counts once it has lasted half of this, which leaves out twitches and misread frames
LEAST_SPAN = 0.2  # one grade. Less is not told from noise, which the stretch would pass on more than five times over
REACHED = 0.9  # of the fullest movement gives 1, since nobody makes the very same face twice
MIN_CONFIDENCE = 0.5
RELAX_S, POSE_S = 2.0, 3.0
RELAX = "relax your face"


class Pose(NamedTuple):
    name: str
    prompt: str
    levels: tuple[str, ...]  # with their sides. The pose was made if the first one moved


POSES = (
    Pose("smile", "smile as widely as you can", ("AU12", "AU06")),
    Pose("raised brows", "raise your brows and open your eyes wide", ("AU01", "AU02", "AU05")),
    Pose("frown", "frown: pull your brows down and together", ("AU04", "AU07")),
    Pose("pout", "pout: pull the corners of your mouth down", ("AU15", "AU17")),
    Pose("sneer", "wrinkle your nose and lift your upper lip", ("AU09", "AU10")),
    Pose("pucker", "pucker your lips, as for a kiss", ("AU18",)),
    Pose("open mouth", "open your mouth wide", ("jawOpen", "AU26", "AU27")),
    Pose("puffed cheeks", "puff out your cheeks", ("cheek_puff",)),
)
_ASKED = {level for pose in POSES for level in pose.levels}
_STRETCHED = [name for name in LEVEL_NAMES if name.removesuffix("_left").removesuffix("_right") in _ASKED]


class _File(Section, frozen=True):
    kind: str
    version: int
    spans: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class FaceRange:
    """spans: for some of `signals.LEVEL_NAMES`, the level at rest and at the fullest, which become 0 and 1."""

    spans: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    def stretched(self, named: Mapping[str, float]) -> dict[str, float]:
        spans = self.spans.items()
        return {**named, **{name: share((named[name] - rest) / (full - rest)) for name, (rest, full) in spans}}

    def summary(self) -> str:
        made = [pose.name for pose in POSES if pose.levels[0] in self.spans]
        missed = [pose.name for pose in POSES if pose.name not in made]
        return f"full travel for: {', '.join(made) or 'nothing'}" + f"; not seen: {', '.join(missed)}" * bool(missed)

    def save(self, path: str | Path) -> None:
        check_range_path(Path(path))
        lines = [f"kind: {KIND}", f"version: {FORMAT_VERSION}", "spans:  # [at rest, at the fullest], from 0 to 1"]
        lines += [f"  {name}: [{rest:.3f}, {full:.3f}]" for name, (rest, full) in self.spans.items()] or ["  {}"]
        with replacing(Path(path)) as scratch:
            scratch.write_text("\n".join(lines) + "\n")

    @classmethod
    def load(cls, path: str | Path) -> "FaceRange":
        document = read_yaml(Path(path))
        if not _is_range(document):
            raise SettingsError(f"{path} is not a {KIND}; `facs-au calibrate --range` makes one")
        if (version := document.get("version")) != FORMAT_VERSION:
            raise SettingsError(f"{path} has {KIND} format {version}, and this release reads {FORMAT_VERSION}")
        spans = checked(document, _File, str(path)).spans
        for name, (rest, full) in spans.items():
            if name not in LEVEL_NAMES:
                raise SettingsError(f"{path}: there is no AU or movement {name!r}")
            if not 0 <= rest < full <= 1:
                raise SettingsError(f"{path}: {name} must be [at rest, at the fullest], rising from 0 to 1")
        return cls(spans)


def _is_range(document: object) -> bool:
    return isinstance(document, dict) and document.get("kind") == KIND


def check_range_path(path: Path) -> None:
    """Raise unless a range can be saved here. Call it before the person has made all the faces."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"a {KIND}'s name ends in .yaml, and {path} does not")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.exists() and path.stat().st_size and not _is_range(read_yaml(path)):
        raise InputError(f"{path} is not a {KIND}, so it is not replaced; choose another name")


class RangeRecording:
    """Finds the lowest and highest level that one person holds, in whatever order they make the faces.

    `prompt` says what to ask of them now. Its time runs only while they are in view.
    """

    def __init__(self) -> None:
        self.face_id: int | None = None
        self._clock, self._seen_s = Clock(), 0.0
        self._recent: deque[tuple[float, list[float]]] = deque()
        self._lowest, self._highest = np.full((2, len(_STRETCHED)), np.nan)

    @property
    def prompt(self) -> str | None:
        """None once every pose has had its time."""
        index, seconds = divmod(self._seen_s, RELAX_S + POSE_S)
        if index >= len(POSES):
            return None
        if self.face_id is None:
            return "look at the camera"
        return RELAX if seconds < RELAX_S else f"{int(index) + 1}/{len(POSES)}: {POSES[int(index)].prompt}"

    def add(self, stamp: float, faces: Sequence[Intensities]) -> None:
        """One frame's faces, largest first. It stays with a face for as long as that is in view."""
        seconds = self._clock.tick(stamp)
        face = next((face for face in faces if face.id == self.face_id), faces[0] if faces else None)
        self.face_id = face.id if face else None
        if face is None:
            return
        self._seen_s += seconds
        named = levels(face, MIN_CONFIDENCE)
        self._recent.append((self._seen_s, [named[name] for name in _STRETCHED]))
        if self._seen_s - self._recent[0][0] >= HELD_S:
            held = np.median([values for _, values in self._recent], axis=0)
            self._lowest, self._highest = np.fmin(self._lowest, held), np.fmax(self._highest, held)
            while self._seen_s - self._recent[0][0] >= HELD_S:
                self._recent.popleft()

    def result(self) -> FaceRange:
        """Only what was clearly moved is stretched."""
        if not self._seen_s:
            raise InputError("no face was seen")
        held = zip(_STRETCHED, self._lowest.tolist(), self._highest.tolist(), strict=True)
        spans = {name: (low, low + REACHED * (high - low)) for name, low, high in held if high - low >= LEAST_SPAN}
        if not spans:
            raise InputError("the face hardly moved; make each face fully, and hold it for a second")
        return FaceRange(spans)
