"""All stages chained in one process: the Python API."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from facs_au.activation.stage import ActivationDetector
from facs_au.errors import InputError
from facs_au.features.extractor import FeatureExtractor
from facs_au.frame import Camera, Frame
from facs_au.intensity.stage import IntensityEstimator
from facs_au.landmarks.finder import FaceFinder
from facs_au.model import Model
from facs_au.neutral.profile import NeutralProfile
from facs_au.neutral.recording import profile_of
from facs_au.results import Activations, Calibration, Features, Intensities, Landmarks
from facs_au.settings import Settings, load_settings

DEFAULT_FPS = 30.0


@dataclass(frozen=True)
class Face:
    """One face in one frame: each stage's whole result, and its commonest parts by AU number."""

    track: Landmarks
    features: Features
    intensities: Intensities
    activations: Activations

    @property
    def id(self) -> int:
        return self.track.id

    @property
    def landmarks(self) -> np.ndarray:
        """(68, 3) metres in the camera's frame."""
        return self.track.points_m

    @property
    def calibration(self) -> Calibration:
        return self.features.calibration

    @cached_property
    def intensity(self) -> dict[int, float]:
        return _by_au(self.intensities.aus, self.intensities.intensity)

    @cached_property
    def confidence(self) -> dict[int, float]:
        return _by_au(self.intensities.aus, self.intensities.confidence)

    @cached_property
    def left(self) -> dict[int, float]:
        return _by_au(self.intensities.sided_aus, self.intensities.left)

    @cached_property
    def right(self) -> dict[int, float]:
        return _by_au(self.intensities.sided_aus, self.intensities.right)

    @cached_property
    def active(self) -> dict[int, bool]:
        return _by_au(self.activations.aus, self.activations.active)

    @cached_property
    def probability(self) -> dict[int, float]:
        return _by_au(self.activations.aus, self.activations.probability)


def _by_au(aus: tuple[int, ...], values: np.ndarray) -> dict[int, Any]:
    return dict(zip(aus, values.tolist(), strict=True))


class Analyzer:
    """Turns one camera's frames, in order, into faces with action units.

    model: a model file, or "default", "geometry" or "openface" for the bundled ones.
    settings: a YAML file or nested mapping of the settings to change.
    neutral: a saved neutral profile.
    stills: the images are unrelated, and nothing but an explicit calibration carries over between them.
    """

    def __init__(
        self,
        model: str | Path | Model | None = None,
        settings: str | Path | Mapping[str, Any] | Settings | None = None,
        *,
        neutral: str | Path | NeutralProfile | None = None,
        stills: bool = False,
    ) -> None:
        self.settings = settings if isinstance(settings, Settings) else load_settings(settings)
        self.model = model if isinstance(model, Model) else Model.load(model)
        self.tracker = FaceFinder(self.model.info.landmark_source, self.settings.landmarks, stills=stills)
        self.features = FeatureExtractor(self.model, self.settings.neutral, stills=stills)
        self.intensity = IntensityEstimator(self.model, self.settings.intensity, stills=stills)
        self.activation = ActivationDetector(self.model, self.settings.activation, stills=stills)
        self._next_stamp = 0.0
        if neutral is not None:
            self.features.neutral.load(neutral if isinstance(neutral, NeutralProfile) else NeutralProfile.load(neutral))

    def process(
        self,
        image: np.ndarray,
        stamp: float | None = None,
        depth: np.ndarray | None = None,
        camera: Camera | None = None,
    ) -> list[Face]:
        """The faces in a BGR, grey or infrared image, largest first. Without a stamp, frames are 1/30 s apart."""
        return self.process_frame(Frame(image, self._next_stamp if stamp is None else stamp, depth, camera))

    def process_frame(self, frame: Frame) -> list[Face]:
        self._next_stamp = frame.stamp + 1 / DEFAULT_FPS
        return self.process_tracks(frame.stamp, self.tracker.process(frame))

    def process_tracks(self, stamp: float, tracks: list[Landmarks]) -> list[Face]:
        """The stages after the tracker."""
        features = self.features.process(stamp, tracks)
        intensities = self.intensity.process(stamp, features)
        activations = self.activation.process(stamp, tracks, features, intensities)
        return [Face(*results) for results in zip(tracks, features, intensities, activations, strict=True)]

    def calibrate(
        self,
        images: np.ndarray | Frame | Iterable[np.ndarray | Frame],
        *,
        until_settled: bool = False,
        stills: bool = True,
    ) -> NeutralProfile:
        """Take the largest face in these images as that person at rest, from now on. The profile can be saved.

        until_settled: stop reading as soon as the entropy test finds the recording long enough.
        stills: the images may be unrelated. Otherwise they are a video's frames, and following the face is quicker.
        """
        if isinstance(images, Frame) or (isinstance(images, np.ndarray) and images.ndim < 4):
            images = [images]
        tracker = FaceFinder(self.model.info.landmark_source, self.settings.landmarks, stills=stills)
        frames = (image if isinstance(image, Frame) else Frame(image, 0.0) for image in images)
        faces = (face for frame in frames for face in tracker.process(frame)[:1])
        profile = profile_of(faces, until_settled=until_settled)
        if profile is None:
            raise InputError("no face was found in the calibration images")
        self.features.neutral.load(self.features.neutral.checked(profile))
        return profile
