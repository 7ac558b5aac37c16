"""Whole nodes on a ROS that is only a few lists."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from live.fake_ros import FakeNode, FakeRos

from facs_au import Analyzer
from facs_au.frame import ImageHeader
from facs_au.live import player
from facs_au.live.health import ERROR, OK, WARN
from facs_au.live.node import LAUNCH_VARIABLE
from facs_au.live.options import Options
from facs_au.live.runner import run_steps
from facs_au.live.steps.activation import ActivationStep
from facs_au.live.steps.features import SERVICE, FeaturesStep
from facs_au.live.steps.intensity import IntensityStep
from facs_au.live.steps.landmarks import LandmarksStep
from facs_au.live.streams import FEATURES, INTENSITY, LANDMARKS, Moment
from facs_au.results import Calibration
from facs_au.sources import open_source


def test_no_module_of_live_imports_ros():
    script = """
import importlib, pkgutil, sys
sys.modules.update(dict.fromkeys(["rospy", "rosgraph", "genpy", "rclpy", "std_msgs", "sensor_msgs", "facs_au.msg"]))
import facs_au.live
for module in pkgutil.walk_packages(facs_au.live.__path__, "facs_au.live."):
    importlib.import_module(module.name)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_node_per_stage_gives_the_analyzers_numbers(clip, tmp_path, monkeypatch):
    monkeypatch.setattr(player, "GRACE_S", 0)
    for index, frame in enumerate(clip[:60:5]):
        cv2.imwrite(str(tmp_path / f"{index}.bmp"), frame.image)
    ros = FakeRos(video=str(tmp_path), speed=0, last_topic="au_activation")
    heard = ros.listen("au_intensity")
    later = {FakeNode(ros, step.__name__): step for step in (FeaturesStep, IntensityStep, ActivationStep)}
    with ThreadPoolExecutor(3) as pool:
        running = [pool.submit(run_steps, node, [step]) for node, step in later.items()]
        try:
            run_steps(first := FakeNode(ros, "first"), [LandmarksStep])
        finally:
            for node in (first, *later):
                node.stop()
    assert [each.result() for each in running] == [None] * 3
    analyzer = Analyzer()
    expected = [analyzer.process_frame(frame)[0].intensities.intensity for frame in open_source(tmp_path)]
    np.testing.assert_allclose([INTENSITY.results(message)[0].intensity for message in heard], expected, atol=1e-4)
    assert np.nanmax(expected) > 1


def test_a_calibration_reaches_a_successor_in_the_same_launch_only(clip, monkeypatch):
    moment = Moment(ImageHeader(0, ""), 0.0)
    moment[LANDMARKS] = [Analyzer().process_frame(clip[0])[0].track]
    ros = FakeRos()

    def calibration_of_a_new_node():
        FeaturesStep(Options(), FakeNode(ros, "au_features")).process(moment)
        return moment[FEATURES][0].calibration

    monkeypatch.setenv(LAUNCH_VARIABLE, "one")
    assert calibration_of_a_new_node() != Calibration.FIXED
    assert ros.services[SERVICE](action="freeze", path="").success
    assert calibration_of_a_new_node() == Calibration.FIXED
    monkeypatch.setenv(LAUNCH_VARIABLE, "another")
    assert calibration_of_a_new_node() != Calibration.FIXED


def test_the_status_tells_silence_from_warnings_and_a_recurring_warning_is_logged_once():
    ros = FakeRos()
    node = FakeNode(ros, "node")
    levels = [node.health.status(node.name)["level"]]
    for warnings in ((), ("1 dropped", "2 dropped")):
        node.health.count(0.01, None)
        list(map(node.warn, warnings))
        levels.append(node.health.status(node.name)["level"])
    assert (levels, ros.logged) == ([ERROR, OK, WARN], ["1 dropped"])
