"""`landmarks:=openface`, on a stand-in for its ROS node and on a CSV that grows."""

import genpy.dynamic
import numpy as np
import pytest
import rospy
from geometry_msgs.msg import Point
from ros_rig import Pipeline, assert_equals_rows, run_rows
from std_msgs.msg import Header

from facs_au.sources import open_source

pytestmark = pytest.mark.usefixtures("master")

DEFINITION = f"\n{'=' * 80}\nMSG: ".join(
    [
        "Header header\nFace[] faces",
        f"std_msgs/Header\n{Header._full_text}",
        "openface2_ros/Face\ngeometry_msgs/Point[] landmarks_3d\ngeometry_msgs/Point[] landmarks_2d",
        f"geometry_msgs/Point\n{Point._full_text}",
    ]
)


@pytest.fixture
def sample(shared):
    return shared / "real" / "other" / "openface_2x_expressions.csv"


def connected(pipeline):
    return all(each.subscriber.get_num_connections() for each in (pipeline.intensity, pipeline.activation))


def test_a_csv_that_is_being_written_gives_the_commands_values(sample, tmp_path):
    header, *lines = sample.read_text().splitlines(keepends=True)
    lines = lines[:1] + lines[220:260]
    with Pipeline(cwd=tmp_path, landmarks="openface", openface="live.csv") as pipeline:
        pipeline.wait(lambda: connected(pipeline), "the nodes")
        with (tmp_path / "live.csv").open("w") as file:
            file.write(header)
            for count, line in enumerate(lines, 1):
                print(f"{count},{line.partition(',')[2]}", end="", file=file, flush=True)
                pipeline.wait(lambda count=count: len(pipeline.activation) == len(pipeline.intensity) == count, "a row")
    assert_equals_rows(pipeline, run_rows(tmp_path / "live.csv"))


def test_openfaces_topic_is_read_without_its_package(sample):
    types = genpy.dynamic.generate_dynamic("openface2_ros/Faces", DEFINITION)
    frames = list(open_source(sample))[200:270]
    publisher = rospy.Publisher("openface2/faces", types["openface2_ros/Faces"], queue_size=10)
    with Pipeline(landmarks="openface") as pipeline:
        pipeline.wait(lambda: connected(pipeline) and publisher.get_num_connections(), "the nodes")
        start, answers = rospy.Time.now(), []
        for frame in frames:
            (face,), header = frame.faces, Header(stamp=start + rospy.Duration.from_sec(frame.stamp))
            points = [Point(*point) for point in (1000 * face.points_m).tolist()]
            pixels = [Point(*pixel, 0) for pixel in face.pixels.tolist()]
            publisher.publish(header=header, faces=[types["openface2_ros/Face"](points, pixels)])
            answers.append(pipeline.answer(header.stamp))
    publisher.unregister()
    np.testing.assert_allclose(answers[0][0].faces[0].points, frames[0].faces[0].points_m.ravel(), atol=1e-6)
    np.testing.assert_allclose(answers[0][0].faces[0].angles, frames[0].faces[0].angles, atol=0.25)
    smile = [message.faces[0].intensity[message.faces[0].au.index(12)] for _, message in answers]
    assert max(smile[:20]) < 1 and min(smile[50:60]) > 2  # the smile starts at frame 228


def test_a_model_for_other_landmarks_ends_the_launch():
    with Pipeline(landmarks="openface", model="default") as pipeline:
        assert pipeline.finish() != 0
        assert "the model is for mediapipe landmarks" in pipeline.process.output
