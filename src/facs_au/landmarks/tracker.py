"""The landmark stage: detect faces, follow them under stable ids, and notice when a track has gone wrong."""

import itertools
import math
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from facs_au.common.imaging import Box
from facs_au.common.rigid import angles_of
from facs_au.common.topology import to_68
from facs_au.frame import Frame
from facs_au.landmarks import weights
from facs_au.landmarks.detector import GLANCE_SIZE, INPUT_SIZE, Detection, Detector, views
from facs_au.landmarks.geometry import Head, HeadSolver
from facs_au.landmarks.liveness import Liveness
from facs_au.landmarks.mesh import Mesh, MeshFitter
from facs_au.landmarks.refusals import Refusals
from facs_au.results import Landmarks
from facs_au.settings import LandmarkSettings

SAME_FACE = 0.25  # boxes whose centres are nearer than this share of their size hold one face
# Someone else has taken a face's place when its crop is this much less like the last one than it has been lately,
# within these bounds. A head that has turned by many degrees since may look less alike still.
LIKENESS_DROP, LIKENESS_BOUNDS = 0.25, (0.4, 0.72)
TURN_DEGREES, TURN_ALLOWANCE = (4, 14), (0, 0.3)
# Lettering and patterns pass the mesh's own test, but seldom with a logit over 8, where faces have 10 to 30. To start
# a track, the logit and the detector's score, which is worth this much logit above one half, must add up.
START_LOGIT, SCORE_WORTH = 9.5, 20
HINT_SCORE = 0.1  # a detection this weak starts no track, but vouches for one
MAX_UNVOUCHED = 6  # searches in a row. The mesh can stay confident on a pattern that is no longer a face
MISFIT_M = (0.009, 0.018)  # confidence falls from 1 to 0 as the mesh grows this unlike a head
MIN_FACE_PIXELS = 16


@dataclass(frozen=True)
class _Track:
    mesh: Mesh
    head: Head
    confidence: float
    look: np.ndarray
    stamp: float
    id: int = -1
    unvouched: int = 0
    steadiness: float = 0.8  # the usual likeness of its successive crops

    def could_become(self, later: "_Track") -> bool:
        turned = math.degrees(math.acos(min(self.head.turn[:, 2] @ later.head.turn[:, 2], 1)))
        least = min(max(self.steadiness - LIKENESS_DROP, LIKENESS_BOUNDS[0]), LIKENESS_BOUNDS[1])
        return bool(self.look @ later.look >= least - np.interp(turned, TURN_DEGREES, TURN_ALLOWANCE))


@dataclass
class _Timeline:
    """What is known of one stretch of time that runs forwards."""

    stamp: float = -math.inf
    searched: float = -math.inf
    tracks: list[_Track] = field(default_factory=list)
    lost: list[_Track] = field(default_factory=list)
    searches: int = 0
    refusals: Refusals = field(default_factory=Refusals)


class Tracker:
    """With `stills`, each image is searched in full and its faces are numbered from 0."""

    def __init__(self, settings: LandmarkSettings, *, stills: bool = False) -> None:
        folder = weights.fetch()
        self._settings, self._stills = settings, stills
        self._detector = Detector(folder / weights.DETECTOR.name)
        self._fitter = MeshFitter(folder / weights.MESH.name)
        self._solver = HeadSolver()
        self._liveness = Liveness()
        self._ids = itertools.count()
        self._now = _Timeline()
        self._before_jump: _Timeline | None = None

    def process(self, frame: Frame) -> list[Landmarks]:
        """The faces in the frame, largest first."""
        now = self._timeline_of(frame.stamp)
        now.lost = [track for track in now.lost if frame.stamp - track.stamp <= self._settings.keep_id_s]
        followed = self._follow(frame, now)
        due = frame.stamp - now.searched >= self._settings.search_interval_s - 1e-4
        if due or not followed or len(followed) < len(now.tracks):
            followed = self._search(frame, now, followed)
        kept = {track.id for track in followed}
        now.lost = [track for track in now.lost + now.tracks if track.id not in kept]
        # A face whose place another has taken does not come back as itself.
        now.lost = [track for track in now.lost if not _taken(track.mesh.box, followed)]
        now.tracks, now.stamp = followed, frame.stamp
        faces, meshes = [_landmarks(track) for track in followed], [track.mesh.points for track in followed]
        return faces if self._stills else self._liveness.mark(frame, faces, meshes, anew=due)

    def measure(self, frame: Frame, box: Box) -> Landmarks | None:
        """The face in about this box, if there is one, apart from any track."""
        track = self._fit(frame, box, rough=True)
        return _landmarks(track) if track else None

    def _timeline_of(self, stamp: float) -> _Timeline:
        """An earlier stamp starts afresh at once. If the next one goes on as before, it was only a late frame."""
        before, self._before_jump = self._before_jump, None
        if self._stills:
            self._now, self._ids = _Timeline(), itertools.count()
        elif before and stamp >= before.stamp:
            self._now = before
        elif stamp < self._now.stamp:
            self._now, self._before_jump = _Timeline(), before or self._now
        return self._now

    def _fit(self, frame: Frame, box: Box, *, rough: bool = False) -> _Track | None:
        mesh = self._fitter(frame, box, rough=rough)
        height, width = frame.image.shape[:2]
        visible = 0 <= mesh.box.x < width and 0 <= mesh.box.y < height and mesh.box.size >= 1.5 * MIN_FACE_PIXELS
        if mesh.presence < max(self._settings.min_confidence, 0.01) or not visible:
            return None
        head = self._solver(mesh.points, frame)
        confidence = mesh.presence * min(1.0, (MISFIT_M[1] - head.misfit) / (MISFIT_M[1] - MISFIT_M[0]))
        if not confidence >= self._settings.min_confidence:
            return None
        return _Track(mesh, head, confidence, _look(mesh.crop), frame.stamp)

    def _follow(self, frame: Frame, now: _Timeline) -> list[_Track]:
        candidates = [(new, old) for old in now.tracks if (new := self._fit(frame, old.mesh.box))]
        followed: list[_Track] = []
        # When faces cross, two tracks can end on one; it stays with the track that it looks most like.
        for new, old in sorted(candidates, key=lambda pair: -(pair[0].look @ pair[1].look)):
            if old.could_become(new) and not _taken(new.mesh.box, followed):
                steadiness = (old.steadiness + float(old.look @ new.look)) / 2
                followed.append(replace(new, id=old.id, unvouched=old.unvouched, steadiness=steadiness))
        return _largest_first(followed)

    def _search(self, frame: Frame, now: _Timeline, followed: list[_Track]) -> list[_Track]:
        """Look at every view until a face shows in a first frame, and at one view in later ones."""
        whole, *others = views(*frame.image.shape[:2])
        first, turn = now.searches == 0, now.searches + 1
        now.searches, now.searched = turn, frame.stamp
        view, size = whole, INPUT_SIZE
        empty = not (first or now.tracks or now.lost)
        rounds, step = divmod(turn, 5 if empty else 3)
        if step == 0 and len(followed) == len(now.tracks):
            view = others[rounds % len(others)]
        elif empty and step in (1, 2, 4):  # an empty scene is searched in every frame, so mostly at a glance
            size = GLANCE_SIZE
        least = self._settings.min_detection_score
        detections = self._detector(frame, view, min(HINT_SCORE, least) if followed else least, size)
        followed = [track for track in (_vouch(track, detections) for track in followed) if track]
        found = self._start(frame, detections, followed)
        if first and not found:
            detections = [hit for other in others for hit in self._detector(frame, other, least)]
            found = self._start(frame, detections, [])

        tracks = _largest_first(followed + found)[: self._settings.max_faces]
        gone = [old for old in now.tracks + now.lost if all(old.id != track.id for track in followed)]
        return [track if track.id >= 0 else replace(track, id=self._id_for(track, gone)) for track in tracks]

    def _start(self, frame: Frame, detections: list[Detection], followed: list[_Track]) -> list[_Track]:
        found: list[_Track] = []
        for detection in sorted(detections, key=lambda detection: -detection.box.size):
            (box, score), others = detection, followed + found
            # A full house gives way only to a clearly larger face, so that two of a size do not take turns.
            larger = sum(1.3 * track.mesh.box.size > box.size for track in others)
            if score < self._settings.min_detection_score or larger >= self._settings.max_faces or _taken(box, others):
                continue
            if not self._now.refusals.worth_trying(detection, frame.stamp):
                continue
            track = self._fit(frame, box, rough=True)
            sure = track and track.mesh.logit + SCORE_WORTH * (score - 0.5) >= START_LOGIT
            self._now.refusals.note(detection, frame.stamp, refused=not sure)
            if track and sure and not _taken(track.mesh.box, others):
                found.append(track)
        return found

    def _id_for(self, track: _Track, gone: list[_Track]) -> int:
        """The id of a face that was just lost near here and looked like this, which is then spent; else a new one."""
        near = [index for index, old in enumerate(gone) if old.mesh.box.overlaps(track.mesh.box, 1.0)]
        best = max(near, key=lambda index: gone[index].look @ track.look, default=None)
        if best is not None and gone[best].could_become(track):
            return gone.pop(best).id
        return next(self._ids)


def _vouch(track: _Track, detections: list[Detection]) -> _Track | None:
    if any(box.overlaps(track.mesh.box, SAME_FACE) for box, _ in detections):
        return replace(track, unvouched=0)
    return replace(track, unvouched=track.unvouched + 1) if track.unvouched < MAX_UNVOUCHED else None


def _taken(box: Box, tracks: list[_Track]) -> bool:
    return any(box.overlaps(track.mesh.box, SAME_FACE) for track in tracks)


def _largest_first(tracks: list[_Track]) -> list[_Track]:
    return sorted(tracks, key=lambda track: -track.mesh.box.size)


def _look(crop: np.ndarray) -> np.ndarray:
    """A unit vector of the crop's finer shading, which stays from frame to frame and differs between people."""
    small = cv2.resize(crop, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = (small - cv2.blur(small, (5, 5))).ravel()
    return detail / (math.sqrt(detail @ detail) + 1e-6)


def _landmarks(track: _Track) -> Landmarks:
    mesh, head = track.mesh, track.head

    def single(values: np.ndarray) -> np.ndarray:
        return values.astype(np.float32)

    return Landmarks(
        id=track.id,
        confidence=float(np.float32(track.confidence)),
        points_m=single(to_68(head.points_m)),
        pixels=single(to_68(mesh.points)[:, :2]),
        position_m=single(head.position_m),
        angles=single(angles_of(head.turn)),
        gaze=single(head.gaze),
        depth_used=head.depth_used,
        crop=mesh.crop,
        crop_from_image=single(mesh.crop_from_image),
        descriptor=np.concatenate([mesh.embedding, head.shape(), head.profile], axis=None, dtype=np.float32),
    )
