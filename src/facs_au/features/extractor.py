"""The feature stage: measure each face against that person's neutral face."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from facs_au.common.per_face import Clock, PerFace
from facs_au.errors import InputError, ModelError
from facs_au.features.distances import DISTANCE_COUNT
from facs_au.features.reader import Reader, Reading, shapes_of
from facs_au.model import OWN_LANDMARKS, Model
from facs_au.neutral.profile import NeutralProfile
from facs_au.neutral.recording import RestRecording
from facs_au.neutral.rest import RestLearner
from facs_au.results import Calibration, Features, Landmarks
from facs_au.settings import NeutralSettings

# The least cosine between one person's signatures, by how far the head is turned. Nearly all strangers' frontal
# portraits stay under the first.
TURN_DEGREES, SAME_PERSON = (15, 45), (0.82, 0.5)
RECENT_S, USUAL_S = 0.25, 10.0  # a track whose recent signature leaves its usual one has passed to someone else
CLEAR_VIEW, JUMP_MARGIN = 0.9, 0.17  # so has one whose signature leaves the recent one in a single clear frame
SURE_AFTER_S = 1.0
MIN_EVIDENCE_S = 0.02  # of clear view; a profile is not withheld from a face on less


class _Person:
    def __init__(self, learner: RestLearner) -> None:
        self.learner, self.clock = learner, Clock()
        self.seen_s = 0.0
        self.required = SAME_PERSON[1]
        self._recent: np.ndarray | float = 0.0
        self._usual: np.ndarray | float = 0.0

    def note(self, reading: Reading, elapsed_s: float) -> bool:
        """Take in a frame's signature. False if the track has passed to someone else."""
        if reading.signature is None:
            return True
        seconds = elapsed_s * reading.confidence.min() ** 2
        required = np.interp(reading.turn, TURN_DEGREES, SAME_PERSON)
        clear = self.seen_s > RECENT_S and reading.confidence.min() > CLEAR_VIEW
        jumped = clear and _cosine(self._recent, reading.signature) < required - JUMP_MARGIN
        self.seen_s += seconds
        self.required += (required - self.required) * seconds / (min(self.seen_s, USUAL_S) + 1e-9)
        self._recent = self._recent * np.exp(-seconds / RECENT_S) + seconds * reading.signature
        self._usual = self._usual * np.exp(-seconds / USUAL_S) + seconds * reading.signature
        return not (jumped or self.likeness(self._recent) < SAME_PERSON[1])

    def likeness(self, signature: np.ndarray | float | None) -> float:
        return 1.0 if signature is None or not self.seen_s else _cosine(self._usual, signature)


def _cosine(first: np.ndarray | float, second: np.ndarray | float) -> float:
    return float(np.dot(first, second) / np.sqrt(np.dot(first, first) * np.dot(second, second)))


@dataclass
class _Fixed:
    profile: NeutralProfile
    state: np.ndarray
    signature: np.ndarray | None
    owner: _Person | None
    doubted: bool = False


class FeatureExtractor:
    """Each face has a neutral face that is learned as it goes. One explicit profile can be in force besides; it
    goes to the face that looks like it. With `stills` nothing is learned, and the profile goes to the likest face.
    """

    def __init__(self, model: Model, settings: NeutralSettings, *, stills: bool = False) -> None:
        self._reader = Reader(model.part("features"))
        self._own_landmarks = model.info.landmark_source == OWN_LANDMARKS
        self._settings, self._stills = settings, stills
        self._people = PerFace(self._new_person)
        self._largest: _Person | None = None
        self._fixed: _Fixed | None = None
        self._recording: RestRecording | None = None
        self._recorded: _Person | None = None

    @property
    def fixed(self) -> NeutralProfile | None:
        """The explicit profile in force."""
        return self._fixed.profile if self._fixed else None

    def process(self, stamp: float, faces: list[Landmarks]) -> list[Features]:
        if self._stills:
            self._people.clear()
        people = self._people.step(face.id for face in faces)
        readings = [self._reader(face) for face in faces]
        elapsed = [person.clock.tick(stamp) for person in people]
        for index, (face, reading) in enumerate(zip(faces, readings, strict=True)):
            if not people[index].note(reading, elapsed[index]):
                people[index] = self._people.renew(face.id)
        self._largest = people[0] if people else None
        self._record(faces, people)
        owner = self._owner(people)
        results = [self._features(*each, owner) for each in zip(faces, readings, people, strict=True)]
        if self._settings.adapt and not self._stills:
            for person, face, reading, result, elapsed_s in zip(people, faces, readings, results, elapsed, strict=True):
                person.learner.update(face, reading, result.vector[DISTANCE_COUNT:], elapsed_s)
        return results

    def capture(self) -> None:
        """Record the largest face at rest, until the entropy test passes or `freeze` is called."""
        self._recording, self._recorded = RestRecording(), None

    def freeze(self) -> None:
        """Fix the neutral face as it is now."""
        owner = self._recorded if self._recording else self._largest
        profile = self.profile()
        if profile is not self.fixed:
            self._fix(profile, owner)

    def reset_neutral(self) -> None:
        """Forget every neutral face, explicit or learned."""
        self._people.clear()
        self._largest = self._fixed = self._recording = self._recorded = None

    def profile(self) -> NeutralProfile:
        """The capture so far, else the explicit profile, else what has been learned of the largest face."""
        if self._recording and self._recording.frames:
            return self._recording.profile()
        if self._fixed:
            return self._fixed.profile
        if self._largest is None:
            raise InputError("there is no face in view")
        samples = tuple(self._largest.learner.samples)
        if not samples:
            raise InputError("the face has not been seen at rest yet; relax it, or start a capture")
        return NeutralProfile(samples, len(samples), settled=False)

    def load(self, profile: NeutralProfile) -> None:
        if bool(profile.samples[0].descriptor.size) != self._own_landmarks:
            raise ModelError("the neutral profile was made from another tracker's landmarks; calibrate again")
        self._fix(profile, None)

    @staticmethod
    def measure_rest(faces: Iterable[Landmarks], *, until_settled: bool = False) -> NeutralProfile | None:
        """The profile of one person's resting frames; None if there are none."""
        recording = RestRecording()
        for face in faces:
            recording.add(face)
            if until_settled and recording.complete:
                break
        return recording.profile() if recording.frames else None

    def _new_person(self) -> _Person:
        return _Person(RestLearner(self._reader.state_regions, self._settings.memory_s))

    def _fix(self, profile: NeutralProfile, owner: _Person | None) -> None:
        readings = [self._reader(sample) for sample in profile.samples]
        signatures = [reading.signature for reading in readings if reading.signature is not None]
        state = np.median([reading.state for reading in readings], axis=0)
        self._fixed = _Fixed(profile, state, np.mean(signatures, axis=0) if signatures else None, owner)
        self._recording = self._recorded = None

    def _record(self, faces: list[Landmarks], people: list[_Person]) -> None:
        if self._recording is None or not people:
            return
        if self._recorded not in people:  # two people's frames are never mixed
            self._recording, self._recorded = RestRecording(), people[0]
        self._recording.add(faces[people.index(self._recorded)])
        if self._recording.complete:
            self._fix(self._recording.profile(), self._recorded)

    def _owner(self, people: list[_Person]) -> _Person | None:
        fixed = self._fixed
        if fixed is None or not people:
            return None
        if fixed.owner in people:
            return fixed.owner
        likest = max(people, key=lambda person: person.likeness(fixed.signature))
        alike = likest.likeness(fixed.signature) >= likest.required
        if likest.seen_s >= SURE_AFTER_S:
            if alike:
                fixed.owner = likest
            elif not fixed.doubted:
                fixed.doubted = True
                logging.getLogger(__name__).warning("nobody in view looks like the neutral profile, so it is not used")
        return likest if alike or likest.seen_s < MIN_EVIDENCE_S or self._stills else None

    def _features(self, face: Landmarks, reading: Reading, person: _Person, owner: _Person | None) -> Features:
        if self._fixed and person is owner:
            neutral, calibration = self._fixed.state, Calibration.FIXED
        else:
            neutral = person.learner.neutral(reading)
            calibration = Calibration.LEARNED if person.learner.learned else Calibration.GUESSED
        return Features(
            id=face.id,
            vector=self._reader.features(reading.state, neutral),
            neutral_shape=shapes_of(neutral).astype(np.float32),
            region_confidence=reading.confidence.astype(np.float32),
            calibration=Calibration.CAPTURING if person is self._recorded else calibration,
        )
