from dataclasses import replace

import numpy as np
import pytest

from facs_au import Analyzer, Camera, FacsAuError
from facs_au.aus import AUS
from facs_au.consumers.blendshapes import blendshapes
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.errors import InputError, SettingsError
from facs_au.intensity.stage import IntensityEstimator


def run(frames, **options):
    analyzer = Analyzer(**options)
    return [analyzer.process_frame(frame)[0] for frame in frames]


def intensities(faces):
    return np.array([face.intensities.intensity for face in faces])


@pytest.fixture(scope="module")
def faces(clip):
    return run(clip)


@pytest.mark.parametrize(
    ("frame", "shown", "absent"),
    [
        (5, (), AUS),
        (18, (43, 45), (12,)),
        (52, (12, 25), (4, 15, 43)),
        (96, (1, 2, 26), (4, 12)),
        (138, (4, 15), (1, 12, 25)),
    ],
)
def test_the_demos_expressions_are_read_with_no_calibration(faces, frame, shown, absent):
    assert all(faces[frame].active[au] and faces[frame].intensity[au] > 1.5 for au in shown)
    assert not any(faces[frame].active[au] for au in absent)


def test_output_is_finite_and_in_range(faces):
    assert {face.intensities.aus for face in faces} == {AUS}
    assert ((intensities(faces) >= 0) & (intensities(faces) <= 5)).all()
    assert all(0 < value <= 1 for face in faces for value in face.confidence.values())


def test_a_runs_first_half_depends_neither_on_its_second_nor_on_the_epoch(clip, faces):
    early = [replace(frame, stamp=index / 30) for index, frame in enumerate(clip[:90])]
    np.testing.assert_allclose(intensities(run(early)), intensities(faces[:90]), atol=1e-3)


def test_stills_do_not_depend_on_each_other(clip):
    np.testing.assert_array_equal(
        intensities(run(clip[50::45], stills=True))[-1:], intensities(run(clip[140:141], stills=True))
    )


def test_a_long_closure_stops_being_a_blink(clip):
    held = run(replace(frame, stamp=index / 30) for index, frame in enumerate(clip[10:18] + [clip[18]] * 25))
    assert held[9].intensity[45] == held[9].intensity[43] > 3
    assert held[-1].intensity[45] == 0 < 3 < held[-1].intensity[43]


@pytest.mark.parametrize(("au", "least_lead"), [(2, 1.5), (12, 2.5), (43, 2.5)])
def test_left_is_the_persons_left_and_a_mirror_swaps_the_sides(avatars, au, least_lead):
    expression = Expression({au: 0.9}, sides={au: (0, 1)}, seal=1)
    analyzer = Analyzer(stills=True)
    images = [render(avatar, expression, Scene(), np.random.default_rng(0)).frame.image for avatar in avatars]
    for step in (1, -1):
        faces = [analyzer.process(image[:, ::step])[0] for image in images]
        assert step * np.mean([face.left[au] - face.right[au] for face in faces]) > least_lead


RIGHT_ONLY = (1, 0)


@pytest.mark.parametrize(
    ("expression", "shown", "quiet"),
    [
        (Expression({4: 0.9}, {4: RIGHT_ONLY}), "browDownRight", "browDownLeft"),
        (Expression({43: 1, 6: 0.7, 7: 0.7}, dict.fromkeys((43, 6, 7), RIGHT_ONLY)), "eyeBlinkRight", "eyeBlinkLeft"),
        (Expression({10: 0.8}, {10: RIGHT_ONLY}), "mouthUpperUpRight", "mouthUpperUpLeft"),
        (Expression(mouth_sideways=0.9, seal=1), "mouthLeft", "mouthRight"),
        (Expression(cheek_puff=0.9, seal=1), "cheekPuff", "jawOpen"),
    ],
)
def test_one_sided_faces_and_movements_reach_the_blendshapes(avatars, expression, shown, quiet):
    leads, rng = [], np.random.default_rng(0)
    for avatar in avatars:
        rest, frame = (render(avatar, each, Scene(), rng).frame for each in (Expression(), expression))
        (analyzer := Analyzer(stills=True)).calibrate(rest)
        (face,) = analyzer.process_frame(frame)
        weights = blendshapes(face.track, face.intensities).weights
        leads.append(weights[shown] - weights[quiet])
    assert np.mean(leads) > 0.4


def test_the_geometry_model_reads_a_smile_from_distances_alone(clip):
    face = run(clip[:53], model="geometry")[-1]
    assert len(face.features.vector) == 2278
    assert face.intensity[12] > 1.5


def test_one_au_alone_equals_its_value_among_all(clip, faces):
    analyzer = Analyzer()
    alone = IntensityEstimator(analyzer.model, analyzer.settings.intensity, [45])
    blinks = [
        alone.process(frame.stamp, [face.features])[0].intensity[0] for frame, face in zip(clip, faces, strict=True)
    ]
    np.testing.assert_allclose(blinks, intensities(faces)[:, -1], atol=1e-4)
    with pytest.raises(SettingsError, match="no AU 3"):
        IntensityEstimator(analyzer.model, analyzer.settings.intensity, [3])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((None,), "NumPy array, not NoneType"),
        ((np.zeros((9, 9, 3)),), "float64"),
        ((np.zeros((0, 9), np.uint8),), "empty"),
        ((np.zeros((1, 20_000), np.uint8),), "limit"),
        ((np.zeros((9, 9), np.uint8), np.nan), "stamp"),
        ((np.zeros((9, 9), np.uint8), 0, np.zeros((9, 9), np.uint8)), "depth"),
        ((np.zeros((9, 9), np.uint8), 0, None, (525, 525, 4, 4)), "Camera"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Analyzer().process(*arguments)


def test_intrinsics_must_be_usable():
    with pytest.raises(FacsAuError, match="focal lengths above 0"):
        Camera(0, 0, 0, 0)
