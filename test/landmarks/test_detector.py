import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facs_au import Frame
from facs_au.common.imaging import Box
from facs_au.landmarks import weights
from facs_au.landmarks.backoff import Backoff
from facs_au.landmarks.detector import Detection, Detector
from facs_au.landmarks.views import views


@pytest.mark.parametrize("shape", [(480, 640), (640, 480), (360, 640), (640, 640), (200, 900)])
def test_a_face_is_found_in_its_place_in_a_picture_of_any_shape(clip, shape):
    canvas = np.full((*shape, 3), 90, np.uint8)
    canvas[-125:, -90:] = cv2.resize(clip[0].image[100:350, 230:410], (90, 125), interpolation=cv2.INTER_AREA)
    (box, _), *_ = Detector(weights.fetch() / weights.DETECTOR.name)(Frame(canvas, 0), views(*shape)[0], 0.5)
    assert np.hypot(box.x - (shape[1] - 45), box.y - (shape[0] - 58)) < 12


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_view_gives_a_rolled_faces_place_and_roll(clip, turns):
    canvas = np.full((480, 640, 3), 90, np.uint8)
    canvas[40:290, 380:630] = np.rot90(clip[0].image[100:350, 195:445], -turns)
    view = views(480, 640)[0]._replace(turns=turns)
    (box, _), *_ = Detector(weights.fetch() / weights.DETECTOR.name)(Frame(canvas, 0), view, 0.5)
    assert np.hypot(box.x - 505, box.y - 165) < 25
    assert np.cos(box.angle - turns * np.pi / 2) > 0.97


@given(st.integers(480, 2000), st.integers(1, 2000), st.floats(1, 5))
def test_the_tiles_cover_the_picture(height, width, zoom):
    seen = np.zeros((height, width), bool)
    for tile in views(height, width, zoom):
        seen[tile.window] = True
    assert seen.all()


def test_a_pattern_is_tried_ever_more_seldom_but_at_once_when_it_grows_clearer():
    backoff, pattern, tried = Backoff(), Detection(Box(100, 100, 80, 0), 0.25), []
    for stamp in np.arange(600) / 30:
        if backoff.worth_trying(pattern, stamp):
            backoff.note(pattern, stamp, rejected=True)
            tried.append(stamp)
    assert tried[2] == 2 / 30
    assert len(tried) < 30
    assert backoff.worth_trying(pattern._replace(score=0.4), tried[-1])
    assert backoff.worth_trying(pattern._replace(box=Box(200, 100, 80, 0)), tried[-1])
