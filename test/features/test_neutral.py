from dataclasses import replace

import cv2
import numpy as np
import pytest

from facs_au import Analyzer, Frame
from facs_au.datasets.render.avatar import Expression
from facs_au.datasets.render.scene import Scene, render
from facs_au.errors import InputError, ModelError
from facs_au.neutral.profile import MAX_SAMPLES, NeutralProfile
from facs_au.neutral.recording import RestRecording
from facs_au.neutral.survey import NeutralSurvey
from facs_au.results import Calibration


def seen(frame):
    return Analyzer(stills=True).tracker.process(frame)[0]


def acted(avatar, expression, **scene):
    return render(avatar, expression, Scene(**scene), np.random.default_rng(0)).frame


class Sitting:
    """Holds tracked faces before the later stages, at 5 frames a second."""

    def __init__(self, **options):
        self.analyzer, self.stamp = Analyzer(**options), 0.0

    def hold(self, track, seconds, face_id=0):
        for _ in range(round(5 * seconds)):
            self.stamp += 0.2
            (face,) = self.analyzer.process_tracks(self.stamp, [replace(track, id=face_id)])
        return face


@pytest.fixture(scope="module")
def rest(clip):
    return seen(clip[0])


@pytest.fixture(scope="module")
def smile(clip):
    return seen(clip[50])


def test_output_starts_at_once_and_the_neutral_face_is_learned_at_rest(rest):
    sitting = Sitting()
    first, later = sitting.hold(rest, 0.2), sitting.hold(rest, 20)
    assert (first.calibration, later.calibration) == (Calibration.GUESSED, Calibration.LEARNED)
    assert abs(later.features.distance_rates).max() <= 0.2 * abs(first.features.distance_rates).max() + 1e-5
    assert max(later.intensity.values()) < 0.3


@pytest.mark.parametrize("rest_first_s", [0, 3])
@pytest.mark.parametrize(("au", "frame"), [(12, 50), (43, 18)])
def test_a_smile_or_shut_eyes_held_for_two_minutes_are_not_absorbed(clip, rest, au, frame, rest_first_s):
    sitting, held = Sitting(), seen(clip[frame])
    if rest_first_s:
        sitting.hold(rest, rest_first_s)
    start = sitting.hold(held, 1).intensity[au]
    assert start > 2
    assert sitting.hold(held, 120).intensity[au] >= 0.8 * start


@pytest.mark.parametrize("weight", [0.2, 0.7])
@pytest.mark.parametrize("person", range(4))
def test_someone_who_arrives_smiling_is_corrected_once_they_relax(avatars, weight, person):
    smiling, resting = (seen(acted(avatars[person], Expression({12: each}, seal=1))) for each in (weight, 0))
    arrived_smiling, arrived_resting = Sitting(), Sitting()
    arrived_smiling.hold(smiling, 30)
    for sitting in (arrived_smiling, arrived_resting):
        assert sitting.hold(resting, 4).intensity[12] < 0.3
    assert arrived_smiling.hold(smiling, 1).intensity[12] == pytest.approx(
        arrived_resting.hold(smiling, 1).intensity[12], abs=0.2
    )


@pytest.mark.parametrize("weights", [{12: 0.8, 6: 0.8, 7: 0.4, 43: 0.6}, {43: 1}, {12: 1}])
def test_an_expression_in_one_region_does_not_replace_the_neutral_face_of_another(avatars, weights):
    for avatar in avatars:
        resting, shown = (seen(acted(avatar, Expression(each, seal=1))) for each in ({1: 0.15, 2: 0.15}, weights))
        sitting = Sitting()
        before = sitting.hold(resting, 10)
        assert {sitting.hold(shown, 0.2).calibration for _ in range(25)} == {Calibration.LEARNED}
        after = sitting.hold(resting, 0.2)
        np.testing.assert_allclose(after.features.neutral_shape, before.features.neutral_shape, atol=2e-4)


def test_nearly_every_real_resting_face_is_learned_and_then_quiet(shared):
    photos = sorted((shared / "real" / "portraits" / "test").glob("*_neutral.jpg"))
    sitting, tracker = Sitting(), Analyzer(stills=True).tracker
    tracks = [tracker.process(Frame(cv2.imread(str(path)), 0))[0] for path in photos]
    faces = [sitting.hold(track, 10, face_id) for face_id, track in enumerate(tracks)]
    assert np.mean([face.calibration == Calibration.LEARNED and not any(face.active.values()) for face in faces]) >= 0.9


@pytest.mark.parametrize(
    ("person", "weights"),
    [(1, {15: 0.6}), (1, {15: 0.35, 17: 0.35}), (1, {12: 0.3}), (3, {18: 0.6}), (3, {43: 0.4}), (3, {15: 0.6})],
)
def test_a_faint_or_rare_au_that_follows_rest_is_not_absorbed(avatars, weights, person):
    resting, held = (seen(acted(avatars[person], Expression(each, seal=1))) for each in ({}, weights))
    sitting, au = Sitting(), min(weights)
    sitting.hold(resting, 3)
    start = sitting.hold(held, 1).intensity[au]
    assert sitting.hold(held, 120).intensity[au] >= 0.8 * start > 2 * weights[au]


def test_lips_that_are_parted_from_the_first_frame_stay_parted(avatars):
    assert Sitting().hold(seen(acted(avatars[1], Expression(lips_cm=0.3))), 60).active[25]


@pytest.mark.parametrize("calibrated", [False, True])
def test_a_new_person_in_the_seat_does_not_inherit_the_neutral_face(portraits, calibrated, caplog):
    first, second = (
        cv2.resize(cv2.imread(str(path)), (450, 450)) for path in sorted(portraits.glob("*_neutral.jpg"))[:2]
    )
    shared_seat, own_seat = Analyzer(), Analyzer()
    if calibrated:
        shared_seat.calibrate(first)
    assert [shared_seat.process(first)[0].calibration for _ in range(45)][-1] != Calibration.GUESSED
    for _ in range(10):
        (after,), (alone,) = shared_seat.process(second), own_seat.process(second)
    assert after.calibration == Calibration.GUESSED
    np.testing.assert_allclose(after.intensities.intensity, alone.intensities.intensity, atol=0.1)
    assert Calibration.FIXED not in [shared_seat.process(second)[0].calibration for _ in range(40)]
    assert caplog.text.count("nobody in view looks like") == calibrated


def test_real_strangers_seldom_look_alike_and_a_smile_changes_no_one(shared):
    analyzer = Analyzer(stills=True)
    observe, tracker, same_person = analyzer.features.observe, analyzer.tracker, analyzer.model.info.encoder.same_person
    photos = (cv2.imread(str(path)) for path in sorted((shared / "real" / "portraits" / "test").iterdir()))
    signatures = np.array([observe(tracker.process(Frame(photo, 0))[0]).signature for photo in photos])
    neutral, smiling = signatures[::2], signatures[1::2]
    assert np.mean((neutral @ neutral.T)[np.triu_indices(len(neutral), 1)] >= same_person[0]) < 0.03
    assert np.mean((neutral * smiling).sum(1) >= same_person[0]) >= 0.9


def test_a_profile_finds_its_person_again_after_an_absence(clip, rest, smile):
    sitting = Sitting()
    sitting.analyzer.calibrate(clip[:3])
    assert sitting.hold(rest, 2).calibration == sitting.hold(smile, 1, face_id=7).calibration == Calibration.FIXED


def test_a_capture_ends_by_itself_and_can_be_reset(rest):
    sitting = Sitting()
    sitting.analyzer.features.neutral.capture()
    assert sitting.hold(rest, 2).calibration == Calibration.CAPTURING
    assert sitting.hold(rest, 17).calibration == Calibration.FIXED
    assert sitting.analyzer.features.neutral.fixed.settled
    sitting.analyzer.features.neutral.reset()
    assert sitting.hold(rest, 0.2).calibration == Calibration.GUESSED


def test_a_face_that_has_never_rested_cannot_be_frozen(rest, smile):
    sitting = Sitting()
    with pytest.raises(InputError, match="no face"):
        sitting.analyzer.features.neutral.freeze()
    sitting.hold(smile, 2)
    with pytest.raises(InputError, match="not been seen at rest"):
        sitting.analyzer.features.neutral.freeze()
    sitting.hold(rest, 2)
    sitting.analyzer.features.neutral.freeze()
    assert sitting.hold(rest, 1).calibration == Calibration.FIXED


@pytest.mark.parametrize(("growth", "settles"), [(1.0, True), (1.02, False)])
def test_the_entropy_test_passes_steady_noise_and_not_noise_that_grows(rest, growth, settles):
    recording, rng = RestRecording(), np.random.default_rng(0)
    for index in range(180):
        assert index >= 90 or not recording.settled
        recording.add(replace(rest, points_m=rest.points_m + rng.normal(0, 1e-4 * growth**index, (68, 3))))
    assert recording.settled == settles


def test_a_profile_leaves_out_what_is_not_typical_of_the_recording(rest, smile):
    recording = RestRecording()
    for index in range(600):
        recording.add(smile if index % 7 == 0 else rest)
    assert [sample is rest for sample in recording.profile().samples] == [True] * MAX_SAMPLES


@pytest.mark.parametrize("model", ["default", "geometry"])
def test_a_saved_profile_gives_the_same_result_with_any_model(clip, tmp_path, model):
    Analyzer().calibrate(clip[:3]).save(tmp_path / "me.npz")
    loaded, direct = Analyzer(model, neutral=tmp_path / "me.npz"), Analyzer(model)
    direct.calibrate(clip[:3])
    assert loaded.process_frame(clip[50])[0].intensity == direct.process_frame(clip[50])[0].intensity


def test_a_cut_off_profile_and_images_without_a_face_are_refused(clip, tmp_path):
    path = tmp_path / "me.npz"
    Analyzer().calibrate(clip[0].image).save(path)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(ModelError, match="damaged"):
        NeutralProfile.load(path)
    with pytest.raises(InputError, match="no face"):
        Analyzer().calibrate([Frame(np.zeros((99, 99), np.uint8), 0)])


@pytest.mark.parametrize(
    ("prop", "hidden", "clear"), [("mask", 12, 43), ("hand_on_mouth", 25, 1), ("sunglasses", 43, 12)]
)
def test_what_hides_a_region_lowers_the_confidence_of_its_aus_alone(avatars, prop, hidden, clear):
    analyzer = Analyzer(stills=True)
    frames = [acted(avatar, Expression(), props=(prop,), setting=index) for index, avatar in enumerate(avatars)]
    faces = [face for frame in frames for face in analyzer.process_frame(frame)]
    assert (
        np.median([face.confidence[hidden] for face in faces])
        < 0.2
        < 0.7
        < np.median([face.confidence[clear] for face in faces])
    )
    for face in faces:
        assert (np.isnan(face.intensities.intensity) == (face.intensities.confidence == 0)).all()


def test_a_far_turn_lowers_the_confidence(avatars):
    analyzer = Analyzer(stills=True)
    near, far = (analyzer.process_frame(acted(avatars[0], Expression(), angles=(0, yaw, 0)))[0] for yaw in (0.3, 1.05))
    assert far.confidence[12] < 0.5 < 0.9 < near.confidence[12]


def test_a_second_pass_knows_the_neutral_face_from_the_first_frame_and_under_a_new_id(rest, smile):
    sitting = Sitting()
    features = sitting.analyzer.features
    survey, resting, smiling = NeutralSurvey(sitting.analyzer.model.info.encoder), *map(features.observe, (rest, smile))
    for frame in range(1000):
        survey.add(frame, *((0, smiling) if frame < 300 else (1, resting if frame > 800 else smiling)))
    features.neutral.adopt(survey)
    first, calibrated = sitting.hold(smile, 0.2), Sitting()
    calibrated.analyzer.features.neutral.load(NeutralProfile((rest,), 1, False))
    assert first.calibration == Calibration.LEARNED
    assert first.intensity == pytest.approx(calibrated.hold(smile, 0.2).intensity, abs=0.2)


@pytest.mark.parametrize(("frame", "reason"), [(50, "it smiles"), (96, "mouth is open"), (18, "eyes are shut")])
def test_a_calibration_on_a_plain_expression_is_refused_with_the_reason(clip, frame, reason):
    with pytest.raises(InputError, match=f"not at rest: .*({reason}|brows are raised)"):
        Analyzer().calibrate(clip[frame])
    sitting = Sitting()
    sitting.analyzer.features.neutral.capture()
    assert sitting.hold(seen(clip[frame]), 19).calibration == Calibration.GUESSED
    assert "not at rest" in str(sitting.analyzer.features.neutral.refusal)


def test_among_stills_a_profile_goes_to_its_own_person_alone(shared):
    analyzer, photos = Analyzer(stills=True), sorted((shared / "real" / "portraits" / "test").iterdir())
    tracks = [analyzer.tracker.process(Frame(cv2.imread(str(path)), 0))[0] for path in photos]
    given = []
    for neutral in tracks[::2]:
        analyzer.features.neutral.load(NeutralProfile((neutral,), 1, False))
        given.append([analyzer.features.process(0, [track])[0].calibration == Calibration.FIXED for track in tracks])
    own = np.arange(len(given))[:, None] == np.arange(len(tracks)) // 2
    assert np.array(given)[own].mean() >= 0.95 and np.array(given)[~own].mean() < 0.05
