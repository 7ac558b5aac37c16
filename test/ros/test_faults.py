"""What goes wrong around live nodes. The tests share one launch, which has to outlive them all."""

import time
from dataclasses import replace

import cv2
import numpy as np
import psutil
import pytest
from launching import run_node
from ros_rig import (
    KINECT,
    PERIOD,
    SECOND,
    Driver,
    Listener,
    Pipeline,
    image_message,
    kinect_messages,
    node,
    stalled,
    stamp,
)

from facs_au import Analyzer
from facs_au.live.health import ERROR, OK
from facs_au.live.inbox import MAX_WAITING
from facs_au.results import Calibration
from facs_au.ros.client import calibrate

SLOW_NAMES = {"au_features": "slow", "facs_au/calibrate": "slow/calibrate"}


@pytest.fixture(scope="module")
def rig(ros):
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


def status_while_playing(driver, pipeline, messages, name):
    """The status for a whole period in which frames came."""
    start = len(pipeline.diagnostics)

    def twice():
        return sum(array.status[0].name.endswith(name) for array in pipeline.diagnostics[start:]) >= 2

    driver.play_until(pipeline, messages, twice, "diagnostics")
    return pipeline.status(name, start)


def test_a_silent_camera_is_named_beside_the_image_topics_that_exist(pipeline):
    [line] = pipeline.logged(f"no images on {KINECT[0]}")
    assert KINECT[1] in line.partition("exist")[2]
    status = pipeline.status("face_landmarks")
    assert status["level"] == ERROR
    assert KINECT[0] in status["message"]


def test_diagnostics_give_rate_latency_drops_and_calibration(driver, pipeline, shot):
    driver.clock = node().now_ns() - 100 * SECOND
    status = status_while_playing(driver, pipeline, shot, "au_features")
    assert status["level"] == OK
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
        (2, "p", lambda matrix: [np.nan, *matrix[1:]], "intrinsics must be finite"),
    ],
    ids=["truncated", "wrong step", "unknown encoding", "NaN intrinsics"],
)
def test_bad_frames_are_skipped_with_one_message(driver, pipeline, demo_frames, shot, index, field, spoil, cause):
    bad = kinect_messages(demo_frames[0])
    bad[index][field] = spoil(bad[index][field])
    before = len(pipeline.process.output)
    face_after(driver, pipeline, shot)
    stamps = []
    for _ in range(6):
        stamps.append(driver.send(*bad))
        time.sleep(PERIOD / SECOND)
    driver.play_until(pipeline, shot, lambda: stamp(pipeline.intensity[-1]) > stamps[-1], "a good frame")
    assert not any(map(pipeline.intensity.find, stamps[2:-2]))  # camera_info goes by arrival, and may be a frame off
    [line] = [line for line in pipeline.process.output[before:].splitlines() if "skipping a frame" in line]
    assert cause in line


def test_the_newest_frame_wins_and_drops_are_counted(driver, pipeline, demo_frames):
    # Small images, so that they come in faster than any machine can look for a face in them.
    frame = demo_frames[0]
    small = kinect_messages(replace(frame, image=frame.image[::8, ::8], depth=frame.depth[::8, ::8]))

    def lost():
        status = pipeline.status("face_landmarks")
        return int(status["dropped"]) + int(status["missed"])  # in our queue, or in ROS 2's

    before = lost()
    start, count = len(pipeline.landmarks), 20 * MAX_WAITING
    with stalled(pipeline.child("landmarks")):
        stamps = [driver.send(*small) for _ in range(count)]
    pipeline.answer(stamps[-1])
    answered = pipeline.landmarks.stamps[start:]
    assert answered == sorted(answered)
    assert len(answered) < count
    assert lost() - before == count - len(answered)


def test_a_subscriber_that_stops_reading_holds_nothing_up(driver, pipeline, shot):
    with Listener("slow", "facs_au/AUFeaturesArray") as slow, run_node("features", "slow", SLOW_NAMES) as process:
        driver.play_until(pipeline, shot, lambda: slow, "the subscriber")
        with stalled(psutil.Process(process.popen.pid)):
            answers = driver.play(pipeline, [shot] * 150)  # many times what its buffers hold
        assert all(intensity.faces for _, intensity in answers)
        resumed = driver.clock
        driver.play_until(pipeline, shot, lambda: stamp(slow[-1]) > resumed, "the subscriber to catch up")


def test_one_late_image_resets_nothing(driver, pipeline, shot):
    before = face_after(driver, pipeline, shot)
    driver.send(*shot, at=driver.clock - 2 * SECOND)
    assert face_after(driver, pipeline, shot).id == before.id


def test_time_that_jumps_back_starts_everything_afresh(driver, pipeline, demo_frames):
    loop = [kinect_messages(frame) for frame in demo_frames[:60:4]]
    face_after(driver, pipeline, loop[0])
    beginning = driver.clock - 1000 * SECOND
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
    start, began = len(pipeline.intensity), node().now_ns()
    for _ in range(3):
        driver.send(*shot, at=0)
    first, *_ = pipeline.wait(lambda: pipeline.intensity[start:], "an answer")
    assert began <= stamp(first) <= node().now_ns()
