"""The landmark stage: detect faces, follow them under stable ids, and notice when a track has gone wrong."""

import itertools
import math
from dataclasses import dataclass, field

from facs_au.common.imaging import Box
from facs_au.frame import Frame
from facs_au.landmarks import weights
from facs_au.landmarks.backoff import Backoff
from facs_au.landmarks.detector import Detection, Detector
from facs_au.landmarks.fitting import CERTAIN, GOOD_SCORE, SCORE_WORTH, UPRIGHT_BONUS, FaceFitter, Fit
from facs_au.landmarks.learned import TrackingNetworks
from facs_au.landmarks.limit import FaceLimit
from facs_au.landmarks.liveness import Liveness
from facs_au.landmarks.mesh import MeshFitter
from facs_au.landmarks.search import StreamSearch, still_views
from facs_au.landmarks.track import Track
from facs_au.landmarks.views import View, stream_views, view_around
from facs_au.results import Landmarks
from facs_au.settings import LandmarkSettings

KEEP_ID_S = 2.0  # where it is not set
SAME_FACE = 0.25  # boxes whose centres are nearer than this share of their size hold one face
CLEARLY_LARGER = 1.3  # a face takes another's place at the limit only if it is so, or two of a size would take turns
DISTANCE_PER_SIZE = 0.3  # between signatures, which counts as much as having moved by a box's size
TRIAL_FRAMES, TRIAL_EVIDENCE = 4, 8.0  # what a new track needs for an id


@dataclass
class _Timeline:
    """What is known of one stretch of time that runs forwards."""

    search: StreamSearch
    stamp: float = -math.inf
    is_first: bool = True  # this frame, which is searched in full like a still
    tracks: list[Track] = field(default_factory=list)
    lost: list[Track] = field(default_factory=list)
    backoff: Backoff = field(default_factory=Backoff)


class Tracker:
    """With `stills`, each image is searched in full and its faces are numbered from 0."""

    def __init__(self, settings: LandmarkSettings, *, stills: bool = False) -> None:
        self._settings, self._stills = settings, stills
        self._keep_id_s = KEEP_ID_S if settings.keep_id_s is None else settings.keep_id_s
        folder = weights.fetch()
        self._detector, self._networks = Detector(folder / weights.DETECTOR.name), TrackingNetworks()
        self._fitter = FaceFitter(MeshFitter(folder / weights.MESH.name), self._networks, settings.min_confidence)
        self._limit, self._liveness = FaceLimit(settings.max_faces, stills=stills), Liveness()
        self._ids = itertools.count()
        self._now = self._fresh_timeline()
        self._before_jump: _Timeline | None = None

    def process(self, frame: Frame) -> list[Landmarks]:
        """The faces in the frame, largest first."""
        now, shape = self._timeline_of(frame.stamp), (frame.image.shape[0], frame.image.shape[1])
        now.is_first, now.stamp = now.stamp == -math.inf, frame.stamp
        just_lost = self._follow(frame)
        now.lost = [track for track in now.lost if frame.stamp - track.stamp <= self._keep_id_s] + just_lost
        for track in now.lost:
            track.missed += 1
        if now.is_first:
            if not self._stills:
                self._detector.prepare(stream_views(*shape)[0])
            found: list[Box] = []
            for views in still_views(*shape, found):
                found += self._search(frame, views)
        elif just_lost:
            self._search(frame, [view_around(track.box, *shape) for track in just_lost])
        else:
            lost = [track.box for track in now.lost]
            self._search(frame, now.search.next_views(shape, frame.stamp, lost, empty=not now.tracks))

        tracks = self._identified()
        faces = [self._fitter.landmarks(track.fit, face_id) for face_id, track in tracks]
        if self._stills:
            return faces
        meshes = [track.fit.mesh.points for _, track in tracks]
        return self._liveness.mark(frame, faces, meshes, anew=now.search.began(frame.stamp))

    def measure(self, frame: Frame, box: Box) -> Landmarks | None:
        """The face in about this box, if there is one, apart from any track."""
        fit = self._fitter.follow(frame, box, rough=True)
        return self._fitter.landmarks(fit, -1) if fit else None

    def _fresh_timeline(self) -> _Timeline:
        return _Timeline(StreamSearch(self._settings.search_interval_s))

    def _timeline_of(self, stamp: float) -> _Timeline:
        """An earlier stamp starts afresh at once. If the next one goes on as before, it was only a late frame."""
        before, self._before_jump = self._before_jump, None
        if self._stills:
            self._now, self._ids = self._fresh_timeline(), itertools.count()
        elif before and stamp >= before.stamp:
            self._now = before
        elif stamp < self._now.stamp:
            self._now, self._before_jump = self._fresh_timeline(), before or self._now
        return self._now

    def _follow(self, frame: Frame) -> list[Track]:
        """Move the tracks on to this frame, and return those with an id that did not make it."""
        before, self._now.tracks = self._now.tracks, []
        fits = [(track, fit) for track in before if (fit := self._fitter.follow(frame, track.next_box))]
        if len(fits) > 1:  # when faces cross, two tracks can end on one; it stays with the one that it looks most like
            fits.sort(key=lambda pair: (pair[0].id is None, -pair[0].likeness(pair[1])))
        for track, fit in fits:
            is_supported = track.evidence + fit.logit > 0
            if is_supported and not self._tracks_at(fit.mesh.box) and track.could_become(fit, self._networks):
                track.advance(fit, frame.stamp)
                self._now.tracks.append(track)
        return [track for track in before if track.id is not None and track not in self._now.tracks]

    def _search(self, frame: Frame, views: list[View]) -> list[Box]:
        """Start a track on each new face in these views, and return the boxes of those that are beyond doubt."""
        detections = [hit for view in views for hit in self._detector(frame, view, self._settings.min_detection_score)]
        fits = [self._start(frame, hit) for hit in sorted(detections, key=lambda hit: -hit.box.size)]
        return [fit.mesh.box for fit in fits if fit and fit.logit >= CERTAIN]

    def _start(self, frame: Frame, detection: Detection) -> Fit | None:
        now = self._now
        larger = sum(CLEARLY_LARGER * track.box.size > detection.box.size for track in now.tracks)
        has_room = larger < self._limit.count
        if self._limit.was_passed and not has_room:
            return None
        if any(track.fit.logit >= CERTAIN for track in self._tracks_at(detection.box)):
            return None
        if not (now.is_first or now.backoff.worth_trying(detection, frame.stamp)):
            return None
        fit = self._fit_at_true_roll(frame, detection)
        now.backoff.note(detection, frame.stamp, rejected=fit is None or not has_room)
        if fit is None:
            return None
        # A doubtful track may have the wrong roll, and gives way to a better fit.
        rivals = self._tracks_at(fit.mesh.box)
        if any(track.fit.logit + UPRIGHT_BONUS > fit.logit for track in rivals):
            return None
        if has_room or rivals:
            started = Track.start(fit, frame.stamp)
            started.evidence += SCORE_WORTH * max(detection.score - GOOD_SCORE, 0)
            started.id = next((track.id for track in rivals if track.id is not None), None)
            now.tracks = [track for track in now.tracks if track not in rivals] + [started]
        elif fit.logit >= CERTAIN:
            self._limit.note(larger + 1)
        return fit

    def _fit_at_true_roll(self, frame: Frame, detection: Detection) -> Fit | None:
        """A profile can fool the verifier upside down, so the detector too must find the face likelier at that roll."""
        fit = self._fitter.find(frame, detection)
        if fit is None or math.cos(fit.mesh.box.angle - detection.box.angle) > 0.5:
            return fit
        view = view_around(fit.mesh.box, frame.image.shape[0], frame.image.shape[1])
        if any(box.overlaps(fit.mesh.box, SAME_FACE) for box, _ in self._detector(frame, view, detection.score)):
            return fit
        return self._fitter.find(frame, detection, rolls=())

    def _identified(self) -> list[tuple[int, Track]]:
        """The tracks that have an id or earn one now, up to the limit. A doubtful one stays on trial, unreported."""
        now = self._now
        now.tracks.sort(key=lambda track: -track.box.size)
        is_alone = all(track.id is None for track in now.tracks)
        for track in now.tracks:
            if track.id is None:
                is_certain = is_alone and track.evidence >= CERTAIN
                has_passed = track.frames >= TRIAL_FRAMES and track.evidence >= TRIAL_EVIDENCE
                if earlier := self._earlier_self(track):
                    now.lost.remove(earlier)
                    earlier.advance(track.fit, track.stamp)
                    vars(track).update(vars(earlier))
                elif self._stills or has_passed or is_certain or (now.is_first and track.evidence >= CERTAIN / 2):
                    track.id = next(self._ids)
        identified = [(track.id, track) for track in now.tracks if track.id is not None]
        self._limit.note(len(identified))
        for _, track in identified[self._limit.count :]:
            now.tracks.remove(track)
            now.lost.append(track)
        return identified[: self._limit.count]

    def _earlier_self(self, track: Track) -> Track | None:
        """The lost track that this one continues: it was near enough, and looked most like it."""
        near = [old for old in self._now.lost if old.could_reach(track)]
        distances = {old: self._networks.distance(old.appearance, track.appearance) for old in near}
        after_a_cut = any(old.missed <= track.frames and old.fit.is_clear for old in near)
        alike = [old for old in near if old.comes_back_as(track, distances[old], after_a_cut=after_a_cut)]
        return min(alike, key=lambda old: distances[old] + DISTANCE_PER_SIZE * old.sizes_from(track), default=None)

    def _tracks_at(self, box: Box) -> list[Track]:
        return [track for track in self._now.tracks if box.overlaps(track.box, SAME_FACE)]
