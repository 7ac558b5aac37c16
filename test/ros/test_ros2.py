"""What only ROS 2 has: QoS, declared parameters, and launch files of its own."""

import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from launching import run_node
from rcl_interfaces.srv import DescribeParameters, GetParameters
from ros_rig import (
    Driver,
    Listener,
    Pipeline,
    assert_equals_rows,
    command,
    eventually,
    kinect_messages,
    node,
    run_rows,
)

from facs_au.live.options import Options
from facs_au.live.streams import INTENSITY
from facs_au.settings import CONFIG

pytestmark = pytest.mark.usefixtures("ros")

HERE = Path(__file__).resolve().parent
LAUNCH = HERE.parents[1] / "launch"


def ask(service, kind, **request):
    client = node().inner.create_client(kind, service)
    eventually(client.service_is_ready, service)
    return eventually(lambda: node().ask(client, 5, **request), "the reply")


@pytest.mark.parametrize("reliability", ["RELIABLE", "BEST_EFFORT"])
def test_a_plain_rclpy_driver_gets_the_commands_values_with_its_stamps(reliability, demo_bag, demo_frames, monkeypatch):
    frames = demo_frames[:70]  # from rest through the smile
    with Pipeline() as pipeline:
        pipeline.wait(lambda: pipeline.activation.link.connections, "the nodes")
        monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(CONFIG / "fastdds.xml"))
        driver = [sys.executable, HERE / "rclpy_driver.py", demo_bag, reliability, str(len(frames))]
        subprocess.run(driver, check=True, timeout=200)
        pipeline.wait(lambda: len(pipeline.intensity) == len(pipeline.activation) == len(frames), "the last")
    assert pipeline.intensity.stamps == pipeline.activation.stamps == [each.header.stamp_ns for each in frames]
    assert_equals_rows(pipeline, run_rows(demo_bag)[: len(frames)])


def test_images_that_do_not_arrive_bring_the_setting_that_helps(demo_frames):
    _, _, info = kinect_messages(demo_frames[0])
    with Driver() as driver, Pipeline(single_process=True) as pipeline:
        advice = re.compile(r"no image of .* FASTRTPS_DEFAULT_PROFILES_FILE=([^;]+);")
        found = driver.play_until(pipeline, (None, None, info), lambda: advice.search(pipeline.process.output), "it")
    assert Path(found[1]).is_file()


def test_a_node_in_a_namespace_declares_the_launchs_options_and_its_own_win(demo_frames):
    with (
        Driver() as driver,
        Listener("/left/au12", INTENSITY.kind) as alone,
        Pipeline(namespace="left", model="default", aus="6,12", use_sim_time=True, single_process=True) as pipeline,
    ):
        pipeline.wait(lambda: "/left/au_activation" in node().topics(), "the pipeline")
        with run_node("intensity", "au12", {"__ns": "/left", "au_intensity": "au12"}, aus="[12]"):
            driver.play_until(pipeline, kinect_messages(demo_frames[0]), lambda: alone, "the node for AU12")
            names = list(Options.__struct_fields__)
            described = ask("/left/au12/describe_parameters", DescribeParameters, names=names).descriptors
            [model] = ask("/left/au12/get_parameters", GetParameters, names=["model"]).values
        [simulated] = ask("/left/au_pipeline/get_parameters", GetParameters, names=["use_sim_time"]).values
        done = command("calibrate", "--reset", check=False)
        os.environ["ROS_NAMESPACE"] = "left"
        try:
            assert done.returncode == 1 and "forgotten" in command("calibrate", "--reset").stdout
        finally:
            del os.environ["ROS_NAMESPACE"]
    assert list(alone[0].faces[0].au) == [12]
    assert (model.string_value, simulated.bool_value) == ("default", True)
    assert [each.name for each in described if each.description] == names


@pytest.mark.parametrize("file", sorted(path.name for path in LAUNCH.glob("*.launch")))
def test_the_launch_files_take_the_arguments_of_ros_1(file):
    def arguments(path):
        root = ElementTree.parse(path).getroot()
        included = (path.with_name(Path(each.get("file")).name) for each in root.findall("include"))
        own = {each.get("name") for each in root.findall("arg") if not each.get("value")}
        return own.union(*map(arguments, included))

    assert arguments(LAUNCH / "ros2" / f"{file}.xml") == arguments(LAUNCH / file) | {"namespace", "use_sim_time"}
    checked = [re.findall(r"(\w+)=\$\(", (LAUNCH / name).read_text()) for name in (file, f"ros2/{file}.xml")]
    assert checked[0] == checked[1]
