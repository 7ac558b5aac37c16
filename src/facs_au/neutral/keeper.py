"""Which neutral face each tracked face is measured against."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facs_au.common.notices import log
from facs_au.common.per_face import Clock, PerFace
from facs_au.errors import InputError, ModelError
from facs_au.model import OWN_LANDMARKS, ModelInfo
from facs_au.neutral.identity import Identity
from facs_au.neutral.learner import Compare, NeutralLearner
from facs_au.neutral.observation import FaceState, Observation, RegionMap, median_state
from facs_au.neutral.profile import NeutralProfile
from facs_au.neutral.recording import RestRecording
from facs_au.neutral.survey import NeutralSurvey
from facs_au.results import Calibration, Landmarks
from facs_au.settings import NeutralSettings

SURE_AFTER_S = 1.0  # of clear view, a face is the profile's for as long as it is followed
MIN_EVIDENCE_S = 0.02  # in a stream, a profile is not withheld from a face on less
# The grade from which a calibration is refused. Only what no build of face imitates is here.
PLAIN_EXPRESSIONS = {
    "1": (4, "the brows are raised"),
    "4": (4, "it frowns"),
    "12": (2.2, "it smiles"),
    "25": (3, "the mouth is open"),
    "43": (4.5, "the eyes are shut"),
}


@dataclass(eq=False)
class _Subject:
    learner: NeutralLearner
    identity: Identity
    clock: Clock
    elapsed_s: float = 0.0


@dataclass
class _Fixed:
    profile: NeutralProfile
    state: FaceState
    signature: np.ndarray | None
    owner: _Subject | None
    doubted: bool = False


class NeutralKeeper:
    """Each face has a neutral face that is learned as it goes. One explicit profile can be in force besides; it goes
    to the face that looks like it. With `stills` nothing is learned. observe: the model's encoder."""

    def __init__(
        self, info: ModelInfo, observe: Callable[[Landmarks], Observation], settings: NeutralSettings, *, stills: bool
    ) -> None:
        self._info, self._observe, self._settings, self._stills = info, observe, settings, stills
        self._regions = RegionMap(info.encoder)
        self._subjects = PerFace(self._new_subject)
        self._present: list[_Subject] = []  # largest first
        self._fixed: _Fixed | None = None
        self._recording: RestRecording | None = None
        self._recorded: _Subject | None = None
        self._surveyed: dict[int, list[list[Observation]]] = {}
        self.refusal: InputError | None = None  # why the last capture gave no profile

    @property
    def fixed(self) -> NeutralProfile | None:
        """The explicit profile in force."""
        return self._fixed.profile if self._fixed else None

    def step(
        self, stamp: float, faces: list[Landmarks], observations: list[Observation]
    ) -> list[tuple[FaceState, Calibration]]:
        """The neutral face of each of a frame's faces, and where it comes from."""
        if self._stills:
            self._subjects.clear()
        self._present = self._subjects.step(face.id for face in faces)
        for index, (face, seen, subject) in enumerate(zip(faces, observations, self._present, strict=True)):
            elapsed_s = subject.clock.tick(stamp)
            if not subject.identity.update(seen, elapsed_s):
                self._present[index] = self._subjects.renew(face.id)
            self._present[index].elapsed_s = elapsed_s
            if face.id in self._surveyed:
                self._present[index].learner.adopt(self._surveyed.pop(face.id))
        self._record(faces)
        owner = self._owner()
        return [self._neutral(subject, seen, owner) for subject, seen in zip(self._present, observations, strict=True)]

    def learn(self, faces: list[Landmarks], observations: list[Observation], compare: Compare) -> None:
        """After `step`."""
        if self._settings.adapt and not self._stills:
            for subject, face, seen in zip(self._present, faces, observations, strict=True):
                if not (self._fixed and subject is self._fixed.owner):
                    subject.learner.update(face, seen, compare, subject.elapsed_s)

    def adopt(self, survey: NeutralSurvey) -> None:
        """Each face that a first pass saw starts from the neutral face that the whole recording shows."""
        self._surveyed = survey.resting()

    def capture(self) -> None:
        """Record the largest face at rest, until the entropy test passes or `freeze` is called."""
        self._recording, self._recorded, self.refusal = RestRecording(), None, None

    def freeze(self) -> None:
        """Fix the neutral face as it is now."""
        owner = self._recorded if self._recording else next(iter(self._present), None)
        profile = self.profile()
        if profile is not self.fixed:
            self._fix(profile, owner)

    def reset(self) -> None:
        """Forget every neutral face, explicit or learned."""
        self._subjects.clear()
        self._present, self._fixed, self._recording, self._recorded = [], None, None, None

    def profile(self) -> NeutralProfile:
        """The capture so far, else the explicit profile, else what has been learned of the largest face."""
        if self._recording and self._recording.frames:
            return self.checked(self._recording.profile())
        if self._fixed:
            return self._fixed.profile
        if not self._present:
            raise InputError("there is no face in view")
        samples = tuple(self._present[0].learner.samples)
        if not samples:
            raise InputError("the face has not been seen at rest yet; relax it, or start a capture")
        return NeutralProfile(samples, len(samples), settled=False)

    def load(self, profile: NeutralProfile) -> None:
        if bool(profile.samples[0].descriptor.size) != (self._info.landmark_source == OWN_LANDMARKS):
            raise ModelError("the neutral profile was made from another tracker's landmarks; calibrate again")
        self._fix(profile, None)

    def checked(self, profile: NeutralProfile) -> NeutralProfile:
        """Refuses a new profile that shows a plain expression, which would read as nothing from then on."""
        if not self._info.encoder.regions:  # the shape alone cannot tell an expression from a stranger's build
            return profile
        activity = np.median([self._observe(sample).activity for sample in profile.samples], axis=0)
        for name, grade, limit in zip(self._info.encoder.channels, activity, self._regions.rest_limits, strict=True):
            if name in PLAIN_EXPRESSIONS and grade >= max(PLAIN_EXPRESSIONS[name][0], 2 * limit):
                shown = PLAIN_EXPRESSIONS[name][1]
                raise InputError(f"the face is not at rest: {shown} (AU{name} reads {grade:.1f}); use a relaxed one")
        return profile

    def _new_subject(self) -> _Subject:
        learner = NeutralLearner(self._regions, self._settings.memory_s)
        return _Subject(learner, Identity(self._info.encoder.same_person), Clock())

    def _fix(self, profile: NeutralProfile, owner: _Subject | None) -> None:
        observations = [self._observe(sample) for sample in profile.samples]
        signatures = [seen.signature for seen in observations if seen.signature is not None]
        state = median_state([seen.state for seen in observations])
        self._fixed = _Fixed(profile, state, np.mean(signatures, axis=0) if signatures else None, owner)
        self._recording = self._recorded = None

    def _record(self, faces: list[Landmarks]) -> None:
        if self._recording is None or not faces:
            return
        if self._recorded not in self._present:  # two people's frames are never mixed
            self._recording, self._recorded = RestRecording(), self._present[0]
        self._recording.add(faces[self._present.index(self._recorded)])
        if self._recording.complete:
            try:
                self._fix(self.profile(), self._recorded)
            except InputError as error:
                self._recording, self._recorded, self.refusal = None, None, error

    def _owner(self) -> _Subject | None:
        fixed = self._fixed
        if fixed is None or not self._present:
            return None
        if fixed.owner in self._present:
            return fixed.owner
        likest = max(self._present, key=lambda subject: subject.identity.likeness(fixed.signature))
        alike = likest.identity.matches(fixed.signature)
        if likest.identity.seen_s >= SURE_AFTER_S:
            if alike:
                fixed.owner = likest
            elif not fixed.doubted:
                fixed.doubted = True
                log.warning("nobody in view looks like the neutral profile, so it is not used")
        if self._stills:
            return likest if alike and (fixed.signature is None or likest.identity.seen_s) else None
        return likest if alike or likest.identity.seen_s < MIN_EVIDENCE_S else None

    def _neutral(self, subject: _Subject, seen: Observation, owner: _Subject | None) -> tuple[FaceState, Calibration]:
        if self._fixed and subject is owner:
            state, calibration = self._fixed.state, Calibration.FIXED
        else:
            state = subject.learner.neutral(seen)
            calibration = Calibration.LEARNED if subject.learner.learned else Calibration.GUESSED
        return state, Calibration.CAPTURING if subject is self._recorded else calibration
