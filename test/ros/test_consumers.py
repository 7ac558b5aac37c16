"""driver_monitor.launch and robot_face.launch, and the views of the pipeline, on a real ROS."""

import csv
import os
import time
from contextlib import closing
from dataclasses import replace
from io import StringIO
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import pytest
from launching import VERSION
from ros_rig import (
    IMAGE,
    PERIOD,
    SECOND,
    Driver,
    Listener,
    Pipeline,
    command,
    eventually,
    image_message,
    kinect_messages,
    node,
    seconds,
    stamp,
)

from facs_au import Analyzer
from facs_au.consumers.blendshapes import blendshapes
from facs_au.consumers.drowsiness import Level
from facs_au.consumers.episodes import Kind
from facs_au.consumers.expression import expression
from facs_au.consumers.joint_map import load_joint_map
from facs_au.consumers.robot import RobotFace
from facs_au.live.steps.driver import KEEP_EVERY_S
from facs_au.live.steps.robot import BLENDSHAPES
from facs_au.msg import DriverEvent, DriverState
from facs_au.output.overlay import LEVELS

pytestmark = pytest.mark.usefixtures("ros")

STAND_INS = Path(__file__).resolve().parents[2] / "scripts" / "ros2" / "messages"
STATE, EVENT = "facs_au/DriverState", "facs_au/DriverEvent"


@pytest.fixture(scope="module")
def demo_faces(demo_frames):
    analyzer = Analyzer()
    return [analyzer.process_frame(frame)[0] for frame in demo_frames]


def strongest(demo_faces, au):
    return int(np.argmax([face.intensity[au] for face in demo_faces]))


def subscribers(topic):
    with closing(node().publisher(topic, "facs_au/AUIntensityArray")) as publisher:
        return publisher.announced


def pixels(image):
    return np.frombuffer(image.data, np.uint8).reshape(image.height, image.width, 3)


def test_the_messages_constants_are_the_monitors():
    assert [getattr(DriverState, level.name) for level in Level] == list(Level)
    assert [getattr(DriverEvent, kind.name) for kind in Kind] == list(Kind)


def test_the_driver_monitor_gives_the_commands_events_and_its_alarms_in_time(listen, demo_frames, demo_faces, tmp_path):
    awake, asleep = (demo_frames[index].image[80:400, 160:480] for index in (0, strongest(demo_faces, 43)))
    for index, image in enumerate([awake] * 40 + [asleep] * 5 + [awake] * 15 + [asleep] * 100):
        cv2.imwrite(str(tmp_path / f"{index}.bmp"), np.roll(image, abs(index % 16 - 8), axis=1))
    states, events = listen("driver_state", STATE), listen("driver_events", EVENT)
    attention = listen("driver_attention", "facs_au/DriverAttention")
    with Pipeline("driver_monitor.launch", video=tmp_path, speed=0) as pipeline:
        assert pipeline.finish() == 0
    assert states.stamps == attention.stamps == pipeline.activation.stamps
    assert len(states) == 160
    assert [states[index].level for index in (0, 39, 159)] == [Level.UNKNOWN, Level.ALERT, Level.ASLEEP]
    alarms = [(event.kind, stamp(event) / SECOND) for event in events if event.ongoing]
    assert alarms == [("microsleep", pytest.approx(3, abs=0.04)), ("sleep", pytest.approx(5, abs=0.04))]

    rows = list(csv.reader(StringIO(command("run", tmp_path, "-o", os.devnull, "--events", "-").stdout)))[1:]
    over = [event for event in events if not event.ongoing]
    assert [[str(event.face_id), event.kind] for event in over] == [row[:2] for row in rows]
    assert [row[1] for row in rows] == ["blink", "sleep"]
    times = [(seconds(event.start), event.duration) for event in over]
    np.testing.assert_allclose(times, np.float64([row[2:4] for row in rows]), atol=1e-3)


def test_a_dead_camera_is_degraded_on_the_topics_and_on_the_overlay(listen, demo_frames, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    states, events = listen("driver_state", STATE), listen("driver_events", EVENT)
    still = demo_frames[0]
    shots = cycle(
        kinect_messages(replace(still, image=np.roll(still.image, abs(step), axis=1))) for step in range(-6, 6)
    )
    with Driver() as driver, Pipeline("driver_monitor.launch", view=True) as pipeline:
        pipeline.wait_for(driver)
        pipeline.wait(lambda: states, "a state before any image")
        assert (states[0].level, states[0].reasons) == (Level.UNKNOWN, ["no frames"])
        assert pipeline.logged("view:=true needs a display")

        def drive_until(look, what):
            pipeline.wait(lambda: driver.play(pipeline, [next(shots)]) and look(), what)

        drive_until(lambda: states[-1].level == Level.ALERT, "an alert driver")
        unwatched = subscribers("/au_intensity")
        with Listener("face_overlay", IMAGE) as overlay:

            def shows(level):
                return overlay and tuple(pixels(overlay[-1])[-1, 0]) == LEVELS[level]

            drive_until(lambda: shows(Level.ALERT), "the overlay")
            assert subscribers("/au_intensity") == unwatched + 1  # nothing is drawn while nobody watches
            assert overlay[-1].header.frame_id == Driver.FRAME_ID
            alarm = pipeline.wait(lambda: events and events[-1].ongoing and events[-1], "the alarm")
            assert (alarm.kind, alarm.reason, alarm.face_id) == ("degraded", "no frames", 0)
            pipeline.wait(lambda: states[-1].ongoing == ["degraded"] and shows(Level.UNKNOWN), "a degraded state")
            assert states[-1].level == Level.UNKNOWN and np.isnan(states[-1].closure_left)
        drive_until(lambda: states[-1].level == Level.ALERT and not events[-1].ongoing, "the recovery")
        drive_until(lambda: subscribers("/au_intensity") == unwatched, "the drawing to stop")


def test_the_monitor_takes_the_vehicles_speed_and_its_record_survives_a_respawn(listen, demo_frames):
    states, attention = listen("driver_state", STATE), listen("driver_attention", "facs_au/DriverAttention")
    still = demo_frames[0]
    shots = cycle(
        kinect_messages(replace(still, image=np.roll(still.image, abs(step), axis=1))) for step in range(-6, 6)
    )
    arguments = {"vehicle_speed": "odometer", "single_process": True}
    with (
        Driver() as driver,
        Pipeline("driver_monitor.launch", **arguments) as pipeline,
        closing(node().publisher("odometer", "std_msgs/Float32")) as odometer,
    ):

        def drive_until(look, what):
            def drive():
                odometer.publish({"data": 12.5})
                driver.clock += 2 * PERIOD
                return driver.play(pipeline, [next(shots)]) and look()

            pipeline.wait(drive, what)

        pipeline.wait_for(driver)
        drive_until(lambda: attention and attention[-1].speed_mps == 12.5 and states[-1].valid_share > 0.1, "a record")
        recorded, due = states[-1].valid_share, time.monotonic() + 2 * KEEP_EVERY_S
        drive_until(lambda: time.monotonic() > due, "the record to be kept")
        pipeline.child("driver_monitor").kill()
        time.sleep(0.3)  # for its last messages
        states.clear()
        pipeline.wait(lambda: states, "the monitor's successor")
        drive_until(lambda: states[-1].face_id >= 0, "the driver")
        # The pause counts as unseen. Without the record, all the time so far would be.
        assert next(state.valid_share for state in states if state.face_id >= 0) > 0.3 * recorded


def test_the_robot_face_gives_pythons_numbers_with_a_map_of_ones_own(
    listen, demo_bag, demo_frames, demo_faces, tmp_path
):
    lip = "{gains: {AU12_left: 2, head_yaw: 0.1}, rest: 0.1, limits: [0, 0.5], max_speed: 1}"
    (tmp_path / "my map.yaml").write_text(f"{{mirror: true, joints: {{lip: {lip}}}}}")
    joints, shapes = listen("servos", "sensor_msgs/JointState"), listen(BLENDSHAPES.topic, BLENDSHAPES.kind)
    movements = listen("au_intensity/movements", "facs_au/MovementsArray")
    expressions = listen("face_expression", "facs_au/ExpressionArray")
    arguments = {"bag": demo_bag, "speed": 0, "map": "my map.yaml", "joints": "servos", "single_process": True}
    with Pipeline("robot_face.launch", cwd=tmp_path, expression=True, **arguments) as pipeline:
        assert pipeline.finish() == 0
    robot, expected = RobotFace(load_joint_map(tmp_path / "my map.yaml")), []
    for frame, face, message in zip(demo_frames, demo_faces, shapes, strict=True):
        expected.append(robot.process(frame.stamp, [face.track], [face.intensities])["lip"])
        got = BLENDSHAPES.unpack(message.faces[0])
        assert got.weights == pytest.approx(blendshapes(face.track, face.intensities).weights, abs=1e-3)
        np.testing.assert_allclose([got.position_m, got.angles], [face.track.position_m, face.track.angles], atol=1e-5)
    assert {tuple(message.name) for message in joints} == {("lip",)}
    assert [message.position[0] for message in joints] == pytest.approx(expected, abs=1e-3)
    assert max(expected) == 0.5
    assert movements.stamps == expressions.stamps == shapes.stamps
    for face, moved, shown in zip(demo_faces, movements, expressions, strict=True):
        got = dict(zip(moved.faces[0].names, moved.faces[0].intensity, strict=True))
        assert got == pytest.approx(face.intensities.movements, abs=1e-3, nan_ok=True)
        assert shown.faces[0].expression == expression(face.intensities).name


@pytest.fixture
def hri_msgs(tmp_path, monkeypatch):
    """A package such as a user's workspace would hold, for this process and for the nodes. ROS 2's is built already."""
    if VERSION == 2:
        return
    from genmsg import MsgContext, load_depends, load_msg_by_type
    from genpy.generator import msg_generator
    from std_msgs.msg import Header

    package = tmp_path / "hri_msgs" / "msg"
    package.mkdir(parents=True)
    (tmp_path / "Header.msg").write_text(Header._full_text)
    search = {"hri_msgs": [str(STAND_INS / "hri_msgs")], "std_msgs": [str(tmp_path)]}
    names = [path.stem for path in (STAND_INS / "hri_msgs").iterdir()]
    for name in names:
        context = MsgContext.create_default()
        load_depends(context, spec := load_msg_by_type(context, f"hri_msgs/{name}", search), search)
        (package / f"_{name}.py").write_text("\n".join(msg_generator(context, spec, search)))
    (package / "__init__.py").write_text("".join(f"from ._{name} import {name}\n" for name in names))
    (package.parent / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def rotated(turn, vector):
    axis = np.array([turn.x, turn.y, turn.z])
    return vector + 2 * np.cross(axis, np.cross(axis, vector) + turn.w * np.array(vector))


def test_a_live_face_has_frames_markers_and_hri_topics_and_the_robot_rests_without_it(
    listen, hri_msgs, demo_frames, demo_faces
):
    smile = demo_frames[strongest(demo_faces, 12)]
    joints = listen("joint_states", "sensor_msgs/JointState")
    tracked = listen("/humans/faces/tracked", "hri_msgs/IdsList")
    kinds = {"roi": "NormalizedRegionOfInterest2D", "landmarks": "FacialLandmarks", "facs": "FacialActionUnits"}
    kinds["expression"] = "Expression"
    views = [listen(f"/humans/faces/f0/{name}", f"hri_msgs/{kind}") for name, kind in kinds.items()]
    views += [listen("/humans/faces/f0/cropped", IMAGE), listen("/tf", "tf2_msgs/TFMessage")]
    views += [listen("face_markers", "visualization_msgs/MarkerArray")]

    def lip():
        return joints[-1].position[joints[-1].name.index("left_lip_corner")] if joints else np.nan

    with Driver() as driver, Pipeline("robot_face.launch", hri=True, expression=True) as pipeline:
        pipeline.wait_for(driver)
        shots = [kinect_messages(smile)]
        pipeline.wait(lambda: driver.play(pipeline, shots) and all(views) and lip() > 0.2, "a smile on every topic")
        roi, marks, facs, shown, cropped, tf, markers = (view[-1] for view in views)
        assert (tracked[-1].ids, shown.expression) == (["f0"], "happy")
        pipeline.wait(lambda: abs(lip()) < 0.005, "the robot to rest while no image comes")

        driver.play(pipeline, [(image_message(0 * smile.image, "bgr8"), *shots[0][1:])])
        eventually(lambda: tracked[-1].ids == [], "the face to be gone")
        eventually(lambda: not any("/faces/f0" in topic for topic in node().topics()), "its topics to be gone")

    points = np.reshape(pipeline.landmarks.find(stamp(marks)).faces[0].pixels, (68, 2))
    in_image = np.array([(mark.x, mark.y) for mark in marks.landmarks]) * (marks.width, marks.height) - 0.5
    np.testing.assert_allclose(in_image[:68], points, atol=0.01)
    assert in_image[68, 0] < points[27, 0] < in_image[69, 0]  # the right pupil comes first
    corners = np.multiply([roi.xmin, roi.ymin, roi.xmax, roi.ymax], (marks.width, marks.height) * 2)
    np.testing.assert_allclose(corners, [*points.min(0), *points.max(0)], atol=3)
    assert pixels(cropped).shape == (128, 128, 3) and np.diff(pixels(cropped)[64, 40, ::2].astype(int)) > 0  # skin
    face = pipeline.intensity.find(stamp(facs)).faces[0]
    assert len(facs.intensity) == 99 and np.flatnonzero(facs.confidence).tolist() == list(face.au)
    assert facs.intensity[12] == pytest.approx(face.intensity[list(face.au).index(12)] / 5)

    head, gaze = tf.transforms
    face = pipeline.landmarks.find(stamp(head)).faces[0]
    points, place = np.reshape(face.points, (68, 3)), head.transform.translation
    assert (head.header.frame_id, head.child_frame_id, gaze.child_frame_id) == (Driver.FRAME_ID, "face_f0", "gaze_f0")
    assert (place.x, place.y, place.z) == pytest.approx(points[27])
    assert rotated(head.transform.rotation, (1, 0, 0)) == pytest.approx(
        rotated(face.pose.orientation, (0, 0, -1)), abs=1e-4
    )
    assert rotated(head.transform.rotation, (0, 0, 1)) == pytest.approx(
        rotated(face.pose.orientation, (0, -1, 0)), abs=1e-4
    )
    assert rotated(gaze.transform.rotation, (0, 0, 1)) == pytest.approx(
        (face.gaze.x, face.gaze.y, face.gaze.z), abs=1e-4
    )
    assert {marker.ns: len(marker.points) for marker in markers.markers[1:]} == {"landmarks": 68, "gaze": 2, "label": 0}


def test_a_bad_map_or_missing_hri_msgs_end_the_launch_with_the_remedy(tmp_path, monkeypatch):
    (tmp_path / "map.yaml").write_text("{mirror: true, joints: {lip: {gains: {AU12: 1}}}}")
    (tmp_path / "hri_msgs.py").write_text("raise ImportError('not here')")  # hides one that is installed
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    for arguments, text in (({"map": tmp_path / "map.yaml"}, "joint lip: "), ({"hri": True}, "ros-noetic-hri-msgs")):
        with Pipeline("robot_face.launch", **arguments) as pipeline:
            assert pipeline.finish() != 0
            assert text in pipeline.process.output and "process[" not in pipeline.process.output
