import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facs_au import Frame
from facs_au.common.imaging import Box
from facs_au.landmarks import weights
from facs_au.landmarks.detector import Detection, Detector, views
from facs_au.landmarks.refusals import Refusals


@pytest.mark.parametrize("shape", [(480, 640), (640, 480), (360, 640), (640, 640), (200, 900)])
def test_a_face_is_found_in_its_place_in_a_picture_of_any_shape(clip, shape):
    canvas = np.full((*shape, 3), 90, np.uint8)
    canvas[-125:, -90:] = cv2.resize(clip[0].image[100:350, 230:410], (90, 125), interpolation=cv2.INTER_AREA)
    (box, _), *_ = Detector(weights.fetch() / weights.DETECTOR.name)(Frame(canvas, 0), views(*shape)[0], 0.5)
    assert np.hypot(box.x - (shape[1] - 45), box.y - (shape[0] - 58)) < 12


@given(st.integers(480, 2000), st.integers(1, 2000))
def test_the_tiles_cover_the_picture(height, width):
    seen = np.zeros((height, width), bool)
    for tile in views(height, width)[2:]:
        seen[tile.window] = True
    assert seen.all()


def test_a_pattern_is_tried_ever_more_seldom_but_at_once_when_it_grows_clearer():
    refusals, pattern, tried = Refusals(), Detection(Box(100, 100, 80, 0), 0.25), []
    for stamp in np.arange(600) / 30:
        if refusals.worth_trying(pattern, stamp):
            refusals.note(pattern, stamp, refused=True)
            tried.append(stamp)
    assert tried[2] == 2 / 30
    assert len(tried) < 30
    assert refusals.worth_trying(pattern._replace(score=0.4), tried[-1])
    assert refusals.worth_trying(pattern._replace(box=Box(200, 100, 80, 0)), tried[-1])
