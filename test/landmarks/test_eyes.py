from dataclasses import replace

import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.landmarks.eyes import eyes_of


@pytest.fixture(scope="module", params=[True, False], ids=["depth", "no depth"])
def face(clip, request):
    return Analyzer().tracker.process(clip[0] if request.param else replace(clip[0], depth=None, camera=None))[0]


def test_the_outlines_pass_through_the_68_points_eyes(face):
    eyes, right, left = eyes_of(face), np.r_[36:42], [45, 44, 43, 42, 47, 46]
    np.testing.assert_allclose(eyes.outline_pixels[:, [0, 3, 5, 8, 11, 13]], face.pixels[[right, left]], atol=0.1)
    np.testing.assert_allclose(eyes.outline_m[:, [0, 3, 5, 8, 11, 13]], face.points_m[[right, left]], atol=1e-5)


def test_each_iris_lies_in_its_eye_with_its_rim_in_the_stated_order(face):
    eyes = eyes_of(face)
    for outline, iris in zip(eyes.outline_pixels, eyes.iris_pixels, strict=True):
        assert (outline.min(0) < iris[0]).all() and (iris[0] < outline.max(0)).all()
        rim = iris[1:] - iris[0]
        np.testing.assert_allclose(rim / np.hypot(*rim.T)[:, None], [(1, 0), (0, -1), (-1, 0), (0, 1)], atol=0.2)


def test_the_two_eyes_gaze_lies_around_the_faces(face):
    gaze = eyes_of(face).gaze
    np.testing.assert_allclose(gaze.mean(0), face.gaze, atol=0.01)
    assert np.degrees(np.arccos(gaze[0] @ gaze[1])) < 8


def test_landmarks_without_a_mesh_have_no_eyes(face):
    assert eyes_of(replace(face, descriptor=np.zeros(0, np.float32))) is None
