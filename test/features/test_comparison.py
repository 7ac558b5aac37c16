from dataclasses import replace

import cv2
import numpy as np
import pytest

from facs_au import Analyzer, Camera
from facs_au.aus import AUS
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.landmarks.descriptor import SEEN
from facs_au.model.migrations import whole_descriptor


def test_the_calibration_frame_itself_shows_no_change(clip):
    analyzer = Analyzer(stills=True)
    analyzer.calibrate(clip[0])
    (face,) = analyzer.process_frame(clip[0])
    np.testing.assert_allclose(face.features.distance_rates, 0, atol=1e-4)
    assert max(face.intensity.values()) < 0.2


def test_a_depth_profile_that_the_neutral_face_lacks_is_not_read_as_movement(clip):
    analyzer = Analyzer(stills=True)
    analyzer.calibrate(replace(clip[0], depth=None))
    (track,) = analyzer.tracker.process(clip[50])
    tracks = track, replace(track, descriptor=whole_descriptor(track.descriptor[SEEN]))
    np.testing.assert_array_equal(*(analyzer.process_tracks(0, [each])[0].features.vector for each in tracks))


@pytest.fixture(scope="module")
def errors(avatars):
    """Mean squared errors over faint movements of the lips, by how the analyzer was helped."""
    rng, errors = np.random.default_rng(0), {"guessed": [], "calibrated": [], "with depth": []}
    for avatar in avatars:
        expressions = [Expression({au: weight}, seal=1) for au in (18, 23, 28) for weight in (0.2, 0.35, 0.5)]
        rest, *examples = (render(avatar, each, Scene(), rng) for each in (Expression(), *expressions))
        for name, values in errors.items():
            analyzer, changes = Analyzer(stills=True), {} if name == "with depth" else {"depth": None}
            if name != "guessed":
                analyzer.calibrate(replace(rest.frame, **changes))
            for frame, labels, *_ in examples:
                (face,) = analyzer.process_frame(replace(frame, **changes))
                values.append(np.square(face.intensities.intensity[:-1] - labels[: len(AUS) - 1]).sum())
    return {name: np.mean(values) for name, values in errors.items()}


def test_the_lips_are_read_better_beside_the_neutral_face(errors):
    assert errors["calibrated"] < 0.7 * errors["guessed"]


def test_the_lips_are_read_better_with_depth(errors):
    assert errors["with depth"] < 0.9 * errors["calibrated"]


def test_a_wrong_focal_length_hardly_changes_a_real_face(portraits):
    analyzer, changes = Analyzer(stills=True), []
    for path in portraits.iterdir():
        photo = cv2.resize(cv2.imread(str(path)), (450, 450), interpolation=cv2.INTER_AREA)
        near, far = (analyzer.process(photo, camera=Camera(focal, focal, 225, 225))[0] for focal in (330, 1500))
        changes.append(near.intensities.intensity - far.intensities.intensity)
    assert abs(np.mean(changes, axis=0)).max() < 0.06
