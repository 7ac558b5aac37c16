"""The robot's and the expression's steps, on faces made from a few numbers."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest
from consumers.puppets import fully_sided
from live.fake_ros import FakeNode, FakeRos
from pytest import approx

from facs_au.consumers import face_range
from facs_au.consumers.face_range import FaceRange
from facs_au.frame import ImageHeader
from facs_au.live.node import LAUNCH_VARIABLE
from facs_au.live.options import Options
from facs_au.live.range_service import RANGE_SERVICE, guide
from facs_au.live.steps import intensity
from facs_au.live.steps.expression import EXPRESSION, ExpressionStep
from facs_au.live.steps.frames import FramesStep
from facs_au.live.steps.hri import HriStep
from facs_au.live.steps.robot import BLENDSHAPES, RobotStep
from facs_au.live.streams import FEATURES, INTENSITY, LANDMARKS, Moment

FILE = Options(video="clip.mp4")
SMILE = fully_sided(aus={12: 2, 6: 2})


def moment_of(face, stamp=0.0):
    """As a later node receives it: the intensities have lost their movements."""
    moment = Moment(ImageHeader(round(stamp * 1e9), "camera"), stamp)
    moment[LANDMARKS], moment[INTENSITY], moment[FEATURES] = [face[0]], [replace(face[1], movements={})], [face[1]]
    return moment


def shapes(step, face, stamp=0.0):
    step.process(moment := moment_of(face, stamp))
    return moment[BLENDSHAPES][0].weights


def test_movements_reach_the_robot_and_a_node_per_au_does_not_disturb_them(monkeypatch):
    monkeypatch.setattr(intensity, "make_estimator", lambda _: SimpleNamespace(process=lambda _, faces: faces))
    ros = FakeRos()
    robot = RobotStep(FILE, FakeNode(ros, "robot"))
    assert "cheekPuff" not in shapes(robot, SMILE)  # as with an older recording of the topics

    apart = FakeNode(ros, "au12")
    apart.resolve = lambda topic: "/" + topic.lstrip("/").replace("au_intensity", "au12")
    for node, puff in ((FakeNode(ros, "au_intensity"), 4), (apart, 1)):
        intensity.IntensityStep(FILE, node).process(moment_of(fully_sided(movements={"cheek_puff": puff}), 1))
    weights = shapes(robot, SMILE, 1)
    assert len(weights) == 51 and weights["cheekPuff"] == approx(0.8)


@pytest.mark.parametrize(("options", "seconds"), [(FILE, 1000), (Options(), 7)])
def test_joints_frames_and_markers_have_ross_time_while_a_file_plays(options, seconds):
    ros = FakeRos()
    joints, tf, markers = map(ros.listen, ("joint_states", "tf", "face_markers"))
    node = FakeNode(ros, "node")
    node.stop()
    for step in (RobotStep, FramesStep):
        step(options, node).process(moment_of(SMILE, 7))
    assert {each.header.stamp.sec for each in (*joints, *tf[0].transforms, *markers[0].markers)} == {seconds}


def test_the_expression_has_a_topic_only_on_request():
    ros = FakeRos()
    ExpressionStep(Options(), FakeNode(ros, "off"))
    assert not ros.publishers
    heard = ros.listen("face_expression")
    ExpressionStep(Options(expression=True), FakeNode(ros, "on")).process(moment_of(SMILE))
    (face,) = EXPRESSION.results(heard[0])
    assert face.name == "happiness" and face.scores["happiness"] > 0.8


def test_ros4hri_gets_its_own_word_for_the_expression_and_none_when_it_is_unknown(monkeypatch, clip):
    class Messages:
        def __getattr__(self, name):
            return SimpleNamespace(HAPPY="its word for happy")

    for package in ("hri_msgs", "sensor_msgs"):
        monkeypatch.setitem(sys.modules, f"{package}.msg", Messages())
    ros = FakeRos()
    node, heard = FakeNode(ros, "node"), ros.listen("/humans/faces/f0/expression")
    step = HriStep(Options(hri=True, expression=True), node)
    step.process(replace(moment_of(SMILE), frame=clip[0]))
    for face in (SMILE, fully_sided(hidden=range(9, 29))):
        node.publisher(INTENSITY.topic, "").publish(moment_of(face).message(INTENSITY))
    assert [(each.expression, each.confidence > 0.8) for each in heard] == [("its word for happy", True)]


def test_a_guided_range_is_used_at_once_saved_and_kept_over_a_respawn(tmp_path, monkeypatch):
    monkeypatch.setattr(face_range, "POSES", face_range.POSES[:1])
    monkeypatch.setenv(LAUNCH_VARIABLE, "launch")
    ros, said, stamp = FakeRos(), [""], 0.0
    robot = RobotStep(FILE, FakeNode(ros, "robot"))
    assert not ros.services[RANGE_SERVICE](action="finish", path="").success
    assert shapes(robot, SMILE)["mouthSmileLeft"] == approx(0.4)

    def call(action, path):
        return ros.services[RANGE_SERVICE](action=action, path=path).message

    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(guide, call, tmp_path / "me.yaml", said.append)
        while not answer.done():
            shapes(robot, SMILE if "smile" in said[-1] else fully_sided(), stamp := stamp + 0.1)
            time.sleep(0.005)
    assert answer.result() == f"full travel for: smile; saved to {tmp_path / 'me.yaml'}"
    assert said[-2:] == ["relax your face", "1/1: smile as widely as you can"]
    later = RobotStep(Options(video="clip.mp4", range=str(tmp_path / "me.yaml")), FakeNode(FakeRos(), "another"))
    for step in (robot, RobotStep(FILE, FakeNode(ros, "respawned")), later):
        assert shapes(step, SMILE)["mouthSmileLeft"] == 1
    assert "AU12" in FaceRange.load(tmp_path / "me.yaml").spans
