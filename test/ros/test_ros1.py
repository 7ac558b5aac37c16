"""What only ROS 1 has: a master, rosbag, and message definitions that come with the connection."""

import os
import subprocess
import sys
from itertools import pairwise

import genpy.dynamic
import numpy as np
import pytest
import rosgraph
import rospy
from geometry_msgs.msg import Point
from launching import Process, launch, private_environment, roscore
from ros_rig import Pipeline, command, eventually, stamp
from std_msgs.msg import Header

from facs_au import Analyzer
from facs_au.sources import open_source

pytestmark = pytest.mark.usefixtures("ros")

DEFINITION = f"\n{'=' * 80}\nMSG: ".join(
    [
        "Header header\nFace[] faces",
        f"std_msgs/Header\n{Header._full_text}",
        "openface2_ros/Face\ngeometry_msgs/Point[] landmarks_3d\ngeometry_msgs/Point[] landmarks_2d",
        f"geometry_msgs/Point\n{Point._full_text}",
    ]
)


def test_openfaces_topic_is_read_without_its_package(shared):
    types = genpy.dynamic.generate_dynamic("openface2_ros/Faces", DEFINITION)
    frames = list(open_source(shared / "real" / "other" / "openface_2x_expressions.csv"))[200:270]
    publisher = rospy.Publisher("openface2/faces", types["openface2_ros/Faces"], queue_size=10)
    with Pipeline(landmarks="openface") as pipeline:
        links = (each.link for each in (pipeline.landmarks, pipeline.intensity, pipeline.activation))
        for link in links:
            pipeline.wait(lambda link=link: link.connections and publisher.get_num_connections(), "the nodes")
        start, answers = rospy.Time.now(), []
        for frame in frames:
            (face,), header = frame.faces, Header(stamp=start + rospy.Duration.from_sec(frame.stamp))
            points = [Point(*point) for point in (1000 * face.points_m).tolist()]
            pixels = [Point(*pixel, 0) for pixel in face.pixels.tolist()]
            publisher.publish(header=header, faces=[types["openface2_ros/Face"](points, pixels)])
            answers.append(pipeline.answer(header.stamp.to_nsec()))
    publisher.unregister()
    np.testing.assert_allclose(answers[0][0].faces[0].points, frames[0].faces[0].points_m.ravel(), atol=1e-6)
    np.testing.assert_allclose(answers[0][0].faces[0].angles, frames[0].faces[0].angles, atol=0.25)
    smile = [message.faces[0].intensity[list(message.faces[0].au).index(12)] for _, message in answers]
    assert max(smile[:20]) < 1 and min(smile[50:60]) > 2  # the smile starts at frame 228


def test_a_bag_that_rosbag_plays_in_a_loop_is_found_and_followed(demo_bag):
    def rounds():
        messages = pipeline.landmarks[:]
        jumps = [pair for pair in pairwise(messages) if stamp(pair[1]) < stamp(pair[0])]
        return jumps if jumps and any(message.faces[0].depth_used for message in messages[-3:]) else None

    with Pipeline() as pipeline, Process("rosbag", "play", "--quiet", "--loop", "--duration=1.5", str(demo_bag)):
        last, first = pipeline.wait(rounds, "a second round with depth")[0]
    assert first.faces[0].id != last.faces[0].id


def test_the_nodes_come_back_to_a_restarted_master_with_their_options_and_state(demo_bag, demo_frames, tmp_path):
    def uri():
        return os.environ["ROS_MASTER_URI"]

    def stands():
        return "/au_activation" in dict(rosgraph.Master("/tests", uri()).getPublishedTopics(""))

    Analyzer().calibrate(demo_frames[:3]).save(tmp_path / "me.npz")
    with private_environment():
        os.environ["ROS_HOSTNAME"] = "localhost"  # with which rosgraph needs netifaces
        with roscore():
            pipeline = launch("pipeline.launch", aus=12, single_process=True)
            eventually(stands, "the pipeline")
            command("calibrate", "--load", tmp_path / "me.npz")
            before = rosgraph.Master("/tests", uri()).getParam("/facs_au")
        with pipeline, roscore():
            eventually(lambda: "registered with it again" in pipeline.output, "the node to come back")
            after = rosgraph.Master("/tests", uri()).getParam("/facs_au")
            with Process("rosbag", "play", "--quiet", "--loop", str(demo_bag)):
                echo = ["rostopic", "echo", "-n1", "/au_intensity/faces[0]/au"]
                assert "12" in subprocess.run(echo, capture_output=True, text=True, timeout=60).stdout
                assert "forgotten" in command("calibrate", "--reset").stdout
        assert "Traceback" not in pipeline.output
    assert after == before


def test_netifaces_is_that_of_our_environment_since_the_systems_fits_only_its_own_python():
    import netifaces

    assert not netifaces.__file__.startswith(sys.base_prefix + "/lib/python3/dist-packages")
    assert "127.0.0.1" in rosgraph.network.get_local_addresses()
