"""What goes wrong around live nodes. The tests share one launch, which has to outlive them all."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import rospy
from diagnostic_msgs.msg import DiagnosticStatus
from ros_rig import KINECT, PERIOD, Driver, Pipeline, image_message, kinect_messages, stalled

from facs_au import Analyzer
from facs_au.live.inbox import MAX_WAITING
from facs_au.msg import Calibration
from facs_au.ros.client import calibrate


@pytest.fixture(scope="module")
def rig(master):
    with Driver() as driver, Pipeline() as pipeline:
        pipeline.wait_for(driver)
        yield driver, pipeline


@pytest.fixture
def driver(rig):
    return rig[0]


@pytest.fixture
def pipeline(rig):
    yield rig[1]
    assert "Traceback" not in rig[1].process.output


@pytest.fixture
def shot(demo_frames):
    return kinect_messages(demo_frames[0])


def face_after(driver, pipeline, messages, frames=3):
    """The face's landmarks after some frames of the same image."""
    [face] = driver.play(pipeline, [messages] * frames)[-1][0].faces
    return face


def status_while_playing(driver, pipeline, messages, node):
    """The status for a whole period in which frames came."""
    start = len(pipeline.diagnostics)

    def twice():
        return sum(array.status[0].name.endswith(node) for array in pipeline.diagnostics[start:]) >= 2

    driver.play_until(pipeline, messages, twice, "diagnostics")
    return pipeline.status(node, start)


def test_a_silent_camera_is_named_beside_the_image_topics_that_exist(pipeline):
    [line] = pipeline.logged(f"no images on {KINECT[0]}")
    assert KINECT[1] in line.partition("exist")[2]
    status = pipeline.status("face_landmarks")
    assert status["level"] == DiagnosticStatus.ERROR
    assert KINECT[0] in status["message"]


def test_diagnostics_give_rate_latency_drops_and_calibration(driver, pipeline, shot):
    driver.clock = rospy.Time.now() - rospy.Duration(100)
    status = status_while_playing(driver, pipeline, shot, "au_features")
    assert status["level"] == DiagnosticStatus.OK
    assert 0 < float(status["rate_hz"]) < 60
    assert 99_000 < float(status["latency_ms"]) < 200_000
    assert status["dropped"].isdecimal()
    assert status["calibration"] in ("guessed", "learned")


def test_a_frame_without_a_face_gives_an_empty_message(driver, pipeline, demo_frames):
    blank = kinect_messages(replace(demo_frames[0], image=np.zeros_like(demo_frames[0].image)))
    [(landmarks, intensity)] = driver.play(pipeline, [blank])
    assert landmarks.faces == intensity.faces == []


def test_output_goes_on_when_depth_stops_and_takes_it_up_again(driver, pipeline, shot):
    colour_only = shot[0], None, shot[2]
    assert face_after(driver, pipeline, shot).depth_used
    assert not face_after(driver, pipeline, colour_only).depth_used
    warning = f"going on without depth: nothing on {KINECT[1]}"
    driver.play_until(pipeline, colour_only, lambda: warning in pipeline.process.output, "the warning")
    assert face_after(driver, pipeline, shot, 10).depth_used


@pytest.mark.parametrize(
    "spoil",
    [np.zeros_like, lambda depth: np.roll(depth, depth.shape[1] // 4, axis=1), lambda depth: depth // 8],
    ids=["empty", "unregistered", "too near"],
)
def test_depth_that_does_not_fit_is_flagged_and_taken_up_again(driver, pipeline, demo_frames, shot, spoil):
    spoilt = kinect_messages(replace(demo_frames[0], depth=spoil(demo_frames[0].depth)))
    assert not face_after(driver, pipeline, spoilt, 32).depth_used
    pipeline.logged("too near, or not registered")
    assert face_after(driver, pipeline, shot, 10).depth_used


@pytest.mark.parametrize(
    ("index", "field", "spoil", "cause"),
    [
        (0, "data", lambda data: data[:1000], "cut off"),
        (0, "step", lambda step: step // 2, "step is"),
        (0, "encoding", lambda _: "rgb565", "rgb565"),
        (2, "P", lambda matrix: [np.nan, *matrix[1:]], "intrinsics must be finite"),
    ],
    ids=["truncated", "wrong step", "unknown encoding", "NaN intrinsics"],
)
def test_bad_frames_are_skipped_with_one_message(driver, pipeline, demo_frames, shot, index, field, spoil, cause):
    bad = kinect_messages(demo_frames[0])
    setattr(bad[index], field, spoil(getattr(bad[index], field)))
    before = len(pipeline.process.output)
    stamps = []
    for _ in range(6):
        stamps.append(driver.send(*bad))
        rospy.sleep(PERIOD)
    driver.play_until(pipeline, shot, lambda: pipeline.intensity.find(driver.clock - PERIOD), "a good frame")
    assert not any(map(pipeline.intensity.find, stamps[2:-2]))  # camera_info goes by arrival, and may be a frame off
    [line] = [line for line in pipeline.process.output[before:].splitlines() if "skipping a frame" in line]
    assert cause in line


def test_the_newest_frame_wins_and_drops_are_counted(driver, pipeline, demo_frames):
    # Small images, so that they come in faster than any machine can look for a face in them.
    frame = demo_frames[0]
    small = kinect_messages(replace(frame, image=frame.image[::8, ::8], depth=frame.depth[::8, ::8]))
    before = int(pipeline.status("face_landmarks")["dropped"])
    start, count = len(pipeline.landmarks), 20 * MAX_WAITING
    with stalled("/face_landmarks"):
        stamps = [driver.send(*small) for _ in range(count)]
    pipeline.answer(stamps[-1])
    answered = [message.header.stamp for message in pipeline.landmarks[start:]]
    assert answered == sorted(answered)
    assert len(answered) < count
    assert int(pipeline.status("face_landmarks")["dropped"]) - before == count - len(answered)


def test_one_late_image_resets_nothing(driver, pipeline, shot):
    before = face_after(driver, pipeline, shot)
    driver.send(*shot, stamp=driver.clock - rospy.Duration(2))
    assert face_after(driver, pipeline, shot).id == before.id


def test_time_that_jumps_back_starts_everything_afresh(driver, pipeline, demo_frames):
    loop = [kinect_messages(frame) for frame in demo_frames[:60:4]]
    face_after(driver, pipeline, loop[0])
    beginning = driver.clock - rospy.Duration(1000)
    rounds = []
    for _ in range(2):
        driver.clock = beginning
        pipeline.landmarks.clear()
        pipeline.intensity.clear()
        driver.send(*loop[0])  # only the next image tells a jump from a late message
        driver.play(pipeline, loop[1:])
        assert len(pipeline.intensity) == len(loop)
        assert all(message.faces[0].depth_used for message in pipeline.landmarks[2:])
        rounds.append([message.faces[0] for message in pipeline.intensity])
    assert not {face.id for face in rounds[0]} & {face.id for face in rounds[1]}
    np.testing.assert_allclose(*([face.intensity for face in faces] for faces in rounds), atol=0.05)


def test_faces_that_cross_leave_and_return_keep_their_own_ids_and_neutral_faces(driver, pipeline, portraits, tmp_path):
    photos = sorted(portraits.glob("*_neutral.jpg"))[:2]
    heads = [
        cv2.resize(cv2.imread(str(path))[125:550, 185:490], (180, 250), interpolation=cv2.INTER_AREA) for path in photos
    ]

    def picture(lefts):
        canvas = np.full((300, 900, 3), 90, np.uint8)
        for head, left in zip(heads, lefts, strict=False):
            canvas[20:270, left : left + 180] = head
        return canvas

    Analyzer().calibrate(picture([100])).save(tmp_path / "first.npz")
    calibrate("load", str(tmp_path / "first.npz"))
    crossing = [(100 + 10 * step, 620 - 10 * step) for step in range(53)]
    # Then both leave, and come back in each other's places.
    script = [crossing[0]] * 16 + crossing + [()] * 20 + [crossing[0]] * 16
    answers = driver.play(pipeline, ((image_message(picture(lefts), "bgr8"), None, None) for lefts in script))
    calibrate("reset")

    owners, calibrated = {}, set()
    for lefts, (landmarks, intensity) in zip(script, answers, strict=True):
        for face, aus in zip(landmarks.faces, intensity.faces, strict=True):
            if abs(lefts[0] - lefts[1]) > 100:
                person = int(np.argmin(np.abs(np.add(lefts, 90) - np.reshape(face.pixels, (68, 2))[27, 0])))
                assert owners.setdefault(face.id, person) == person
                calibrated |= {person} if aus.calibration == Calibration.FIXED else set()
    assert calibrated == {0}
    assert sorted(face.calibration == Calibration.FIXED for face in answers[-1][1].faces) == [False, True]


def test_an_image_without_a_stamp_gets_the_time_of_its_arrival(driver, pipeline, shot):
    start, began = len(pipeline.intensity), rospy.Time.now()
    for _ in range(3):
        driver.send(*shot, stamp=rospy.Time())
    first, *_ = pipeline.wait(lambda: pipeline.intensity[start:], "an answer")
    assert began <= first.header.stamp <= rospy.Time.now()
