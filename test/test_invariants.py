"""What holds of the output for any input, whatever the model's weights."""

from copy import deepcopy
from dataclasses import fields, replace

import cv2
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from facs_au import Analyzer, Camera, Frame
from facs_au.aus import MAX_INTENSITY
from facs_au.model import Model

BLINK, SMILE = 18, 52
moments = st.integers(0, 179)
boxes = st.tuples(st.integers(200, 400), st.integers(100, 330), st.integers(20, 200), st.integers(20, 120))


def exposed(frame, gain, offset):
    return replace(frame, image=cv2.convertScaleAbs(frame.image, alpha=gain, beta=offset))


def covered(frame, box, grey):
    return replace(frame, image=cv2.rectangle(frame.image.copy(), box, (grey,) * 3, cv2.FILLED))


def moved(frame, degrees, scale, shift):
    """Whole degrees, since OpenCV 5.1 crashes on a turn of 1e-308."""
    matrix = cv2.getRotationMatrix2D((320, 240), degrees, scale) + np.array([[0, 0, shift], [0, 0, 0]])
    return replace(frame, image=cv2.warpAffine(frame.image, matrix, frame.image.shape[1::-1]))


def with_flat_depth(frame, value):
    return replace(frame, depth=np.full((48, 64), value))


def with_lens(frame, focal, bend):
    return replace(frame, camera=Camera(focal, focal, 320, 240, (bend, 0, 0, 0)))


changes = st.one_of(
    st.tuples(st.just(exposed), st.floats(0.05, 4), st.floats(0, 100)),
    st.tuples(st.just(covered), boxes, st.integers(0, 255)),
    st.tuples(st.just(moved), st.integers(-60, 60), st.floats(0.4, 2.5), st.integers(-320, 320)),
    st.tuples(st.just(with_flat_depth), st.floats(width=32).map(np.float32) | st.integers(0, 65535).map(np.uint16)),
    st.tuples(st.just(with_lens), st.floats(1, 1e5), st.floats(-5, 5)),
)
steps_s = st.sampled_from([1 / 30, 0, 1e-9, 0.2, 1e6, -0.01, -100])
scripts = st.lists(st.tuples(moments, steps_s, st.lists(changes, max_size=2)), min_size=3, max_size=6)


def acted(clip, script):
    """A clean frame, so that there is a face to follow, and then the script's."""
    frames = [replace(clip[0], stamp=0.0)]
    for moment, step_s, its_changes in script:
        frame = replace(clip[moment], stamp=frames[-1].stamp + step_s)
        for change, *arguments in its_changes:
            frame = change(frame, *arguments)
        frames.append(frame)
    return frames


def values(faces):
    results = [result for face in faces for result in (face.track, face.features, face.intensities, face.activations)]
    return [deepcopy(getattr(result, field.name)) for result in results for field in fields(result)]


def within(numbers, top):
    return np.all((numbers >= 0) & (numbers <= top))


@pytest.fixture(scope="module")
def model():
    return Model.load()


@pytest.fixture(scope="module")
def analyzer(model):
    """One for all examples, as for a long drive."""
    return Analyzer(model)


@given(scripts)
def test_output_is_finite_and_in_range_wherever_it_has_confidence(clip, analyzer, script):
    faces = [face for frame in acted(clip, script) for face in analyzer.process_frame(frame)]
    assert faces
    for face in faces:
        track, aus, states = face.track, face.intensities, face.activations
        for array in (track.points_m, track.pixels, track.position_m, track.angles, track.gaze, states.pixels):
            assert np.isfinite(array).all()
        assert np.isfinite(face.features.vector).all()
        assert within(track.confidence, 1) and within(aus.confidence, 1) and within(states.confidence, 1)
        seen, sides_seen = aus.confidence > 0, np.array([face.confidence[au] > 0 for au in aus.sided_aus])
        assert within(aus.intensity[seen], MAX_INTENSITY) and np.isnan(aus.intensity[~seen]).all()
        assert within(aus.left[sides_seen], MAX_INTENSITY) and within(aus.right[sides_seen], MAX_INTENSITY)
        assert within(states.probability[states.confidence > 0], 1) and not states.active[states.confidence == 0].any()


@settings(max_examples=4)
@given(scripts, scripts)
def test_a_runs_first_half_does_not_depend_on_its_second(clip, model, first, second):
    """The results are compared after the second half has run, so a buffer that is used again would show."""
    runs = []
    for script in (first, first + second):
        analyzer = Analyzer(model)
        answers = [analyzer.process_frame(frame) for frame in acted(clip, script)]
        runs.append(values(face for faces in answers[: len(first) + 1] for face in faces))
    assert runs[0]
    np.testing.assert_equal(*runs)


@pytest.fixture(scope="module")
def stills(model):
    return Analyzer(model, stills=True)


@settings(max_examples=15)
@given(moments, st.integers(-20, 20), st.integers(-100, 100), st.booleans())
@example(BLINK, 0, 0, True)
@example(SMILE, 0, 0, True)
def test_a_mirror_swaps_left_and_right(clip, stills, moment, degrees, shift, one_sided):
    frame = clip[moment]
    if one_sided:  # the person's left half is at rest
        frame = replace(frame, image=np.hstack([frame.image[:, :320], clip[0].image[:, 320:]]))
    image = moved(frame, degrees, 1, shift).image
    (face,), (mirrored,) = (stills.process_frame(Frame(image[:, ::step], 0, rgb=frame.rgb)) for step in (1, -1))
    np.testing.assert_allclose(mirrored.track.position_m, face.track.position_m * (-1, 1, 1), atol=0.01)
    np.testing.assert_allclose(mirrored.track.angles, face.track.angles * (1, -1, -1), atol=np.radians(5))
    # The networks are not symmetric, so the swap holds to a part of a grade and not exactly.
    a, b = face.intensities, mirrored.intensities
    assert np.nanmean(np.abs(a.intensity - b.intensity)) < 0.5
    lead, mirrored_lead = a.left - a.right, b.left - b.right
    assert np.nanmax(np.abs(lead + mirrored_lead)) < 1 + np.nanmax(np.abs(lead - mirrored_lead)) / 2
