"""One face in one frame: the mesh, checked by the verifier, with its pose and gaze."""

import math
from typing import NamedTuple

import numpy as np

from facs_au.common.imaging import Box
from facs_au.common.rigid import angles_of
from facs_au.common.topology import to_68
from facs_au.frame import Frame
from facs_au.landmarks.detector import Detection
from facs_au.landmarks.geometry import Head, HeadSolver
from facs_au.landmarks.learned import TrackingNetworks, eye_patches, thumbnail
from facs_au.landmarks.mesh import NO_FACE_LOGIT, Mesh, MeshFitter, TrunkFit
from facs_au.results import Landmarks

# Of the verifier's logit: under the first a fit is no face, and from the second on it needs no second opinion.
HOPELESS, CERTAIN = -4.0, 4.0
GOOD_SCORE, SCORE_WORTH = 0.55, 10.0  # what a detection's score lacks, the verifier's logit must make up, at this rate
OTHER_ROLLS = (math.pi, math.pi / 2, -math.pi / 2)
UPRIGHT_BONUS = 2.0  # of logit, since most faces are the way up that the detector says
# The mesh network's own logit falls below 0 on faces that are only blurred by movement, so it merely adds doubt.
MESH_DOUBT, LEAST_MESH_LOGIT = 0.4, -11.0
SETTLED_ROLL = 0.08  # radians
MISFIT_M = (0.009, 0.018)  # confidence falls from 1 to 0 as the mesh grows this unlike a head
MIN_FACE_PIXELS = 16
# Lids hide much of an eye's vertical movement, so the estimate with the least error shrinks towards straight ahead:
# to about 0.7 on sharp renders. This undoes most of that.
GAZE_GAINS = np.array([1, 1.3, 1])


class Fit(NamedTuple):
    mesh: Mesh
    head: Head
    logit: float  # the verifier's
    is_clear: bool  # both networks are sure of it, as they are not of a blurred or half hidden face
    confidence: float
    descriptor: np.ndarray
    thumbnail: np.ndarray


class FaceFitter:
    def __init__(self, mesh: MeshFitter, networks: TrackingNetworks, min_confidence: float) -> None:
        self._networks, self._min_confidence = networks, max(min_confidence, 0.01)
        self._mesh, self._solver = mesh, HeadSolver()

    def follow(self, frame: Frame, box: Box, *, rough: bool = False) -> Fit | None:
        """The face in this box, the way up that the box is."""
        return self._finished(frame, *self._verified(frame, box, rough=rough))

    def find(self, frame: Frame, detection: Detection, rolls: tuple[float, ...] = OTHER_ROLLS) -> Fit | None:
        """The face in a detector's box. The detector finds many a rolled face, but takes them all for upright."""
        box, least = detection.box, SCORE_WORTH * max(GOOD_SCORE - detection.score, 0)
        best, logit = self._verified(frame, box, rough=True)
        to_beat = max(logit, least) + UPRIGHT_BONUS
        for roll in rolls:
            if logit >= CERTAIN:
                break
            other, other_logit = self._verified(frame, box._replace(angle=box.angle + roll), rough=True)
            if other_logit > to_beat:
                best, logit, to_beat = other, other_logit, other_logit
        has_turned = math.cos(best.box.angle - best.source.angle) < math.cos(SETTLED_ROLL)
        if logit > HOPELESS and (has_turned or not best.is_settled or best.rough.logit < NO_FACE_LOGIT):
            best, logit = self._verified(frame, best.box, rough=False)
        return self._finished(frame, best, logit) if logit > least else None

    def landmarks(self, fit: Fit, face_id: int) -> Landmarks:
        mesh, head, pixels = fit.mesh, fit.head, to_68(fit.mesh.points)[:, :2]
        patches = eye_patches(mesh.crop, mesh.crop_from_image, pixels)
        gaze = self._networks.gaze(patches, fit.descriptor, head.position_m @ head.turn) * GAZE_GAINS
        gaze = head.turn @ gaze / math.hypot(*gaze.tolist())
        return Landmarks(
            id=face_id,
            confidence=float(np.float32(fit.confidence)),
            points_m=to_68(head.points_m).astype(np.float32),
            pixels=pixels.copy(),
            position_m=head.position_m.astype(np.float32),
            angles=angles_of(head.turn).astype(np.float32),
            gaze=gaze.astype(np.float32),
            depth_used=head.depth_used,
            crop=mesh.crop,
            crop_from_image=mesh.crop_from_image.astype(np.float32),
            descriptor=fit.descriptor,
        )

    def _verified(self, frame: Frame, box: Box, *, rough: bool) -> tuple[TrunkFit, float]:
        placement = self._mesh.place(frame, box, rough=rough)
        (x, y, size, _), (height, width) = placement.box, frame.image.shape[:2]
        visible = 0 <= x < width and 0 <= y < height and size >= 1.5 * MIN_FACE_PIXELS
        if not visible or placement.rough.logit < LEAST_MESH_LOGIT:
            return placement, -math.inf
        return placement, self._networks.face_logit(placement.rough) + MESH_DOUBT * min(placement.rough.logit, 0)

    def _finished(self, frame: Frame, placement: TrunkFit, logit: float) -> Fit | None:
        confidence = 0.5 + 0.5 * math.tanh((logit - HOPELESS) / 2)
        if confidence < self._min_confidence:
            return None
        mesh = self._mesh.refine(placement)
        head = self._solver(mesh.points, frame)
        confidence *= min(1.0, (MISFIT_M[1] - head.misfit) / (MISFIT_M[1] - MISFIT_M[0]))
        if not confidence >= self._min_confidence:
            return None
        descriptor = np.concatenate([mesh.embedding, head.shape(), head.profile], axis=None, dtype=np.float32)
        is_clear = min(logit, placement.rough.logit) >= CERTAIN
        return Fit(mesh, head, logit, is_clear, confidence, descriptor, thumbnail(mesh.crop))
