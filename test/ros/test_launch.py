"""The real launch gives the numbers of `facs-au run`, from topics and from files."""

import shutil
import time

import numpy as np
import pytest
from launching import run_node
from ros_rig import SECOND, Driver, Listener, Pipeline, assert_equals_rows, kinect_messages, run_rows, stalled
from sources.recordings import EPOCH, flat, raw, write_bag

from facs_au import Camera
from facs_au.live.streams import INTENSITY
from facs_au.live.wire import header_of
from facs_au.sources import SourceOptions, open_source

pytestmark = pytest.mark.usefixtures("ros")

MANNEQUIN_CAMERA = (298.57, 298.57, 119.9, 159.23)


@pytest.fixture(scope="module")
def demo_rows(demo_bag):
    return run_rows(demo_bag)


def test_real_rgbd_frames_on_kinect_topics_give_the_commands_values(shared):
    folder = shared / "real" / "mannequin"
    frames = open_source(folder / "rgb", SourceOptions(camera=Camera(*MANNEQUIN_CAMERA), depth=folder / "depth"))
    with Driver() as driver, Pipeline() as pipeline:
        pipeline.wait_for(driver)
        answers = driver.play(pipeline, map(kinect_messages, frames))

    assert len(pipeline.intensity) == len(answers) == 90
    assert {message.header.frame_id for message in pipeline.intensity} == {Driver.FRAME_ID}
    assert any(face.depth_used for message in pipeline.landmarks for face in message.faces)
    intrinsics = ",".join(map(str, MANNEQUIN_CAMERA))
    rows = run_rows(folder / "rgb", "--depth", folder / "depth", "--intrinsics", intrinsics)
    assert_equals_rows(pipeline, rows)


def test_a_real_video_gives_the_commands_values(shared):
    video = shared / "real" / "videos" / "expressions.mp4"
    with Pipeline(video=video, speed=0) as pipeline:
        assert pipeline.finish() == 0
    rows = run_rows(video)
    assert any(any(face.active) for message in pipeline.activation for face in message.faces)
    assert_equals_rows(pipeline, rows)


def test_a_bag_loses_no_frame_while_a_node_stalls(demo_bag, demo_frames, demo_rows, tmp_path):
    shutil.copy(demo_bag, tmp_path / "Zoë's take 1.bag")
    with Pipeline(cwd=tmp_path, bag="Zoë's take 1.bag", speed=0, done="done") as pipeline:
        pipeline.wait(lambda: pipeline.intensity, "the first frame")
        with stalled(pipeline.child("features")):
            time.sleep(1.5)
            assert len(pipeline.landmarks) < len(pipeline.intensity) + 20
        assert pipeline.finish() == 0
    assert [each / SECOND for each in pipeline.intensity.stamps] == pytest.approx(
        [frame.stamp for frame in demo_frames], abs=1e-6, rel=0
    )
    assert_equals_rows(pipeline, demo_rows)
    assert (tmp_path / "done").exists()


def test_a_bags_headers_come_out_unchanged(tmp_path):
    nanoseconds = [1, 33_333_337, 66_666_671]  # none of them fits a float of Unix seconds
    entries = [("/image", each / 1e9, raw(flat(0), "bgr8")) for each in nanoseconds]
    with Pipeline(bag=write_bag(tmp_path, "ros1", entries, {"/image": "/cabin_optical"}), speed=0) as pipeline:
        assert pipeline.finish() == 0
    for messages in (pipeline.landmarks, pipeline.intensity, pipeline.activation):
        assert list(map(header_of, messages)) == [(EPOCH * SECOND + each, "/cabin_optical") for each in nanoseconds]


def test_a_single_process_gives_the_same_values(demo_bag, demo_rows):
    with Pipeline(bag=demo_bag, speed=0, single_process=True) as pipeline:
        pipeline.wait(lambda: pipeline.intensity, "the first frame")
        assert pipeline.child("pipeline").is_running()
        pipeline.finish()
    assert_equals_rows(pipeline, demo_rows)


def test_a_node_for_one_au_agrees_with_the_node_for_several(demo_frames):
    with (
        Driver() as driver,
        Pipeline(aus="6,12") as pipeline,
        Listener("au12", INTENSITY.kind) as alone,
        run_node("intensity", "au12", {"au_intensity": "au12"}, aus=12),
    ):
        pipeline.wait_for(driver)
        pipeline.wait(lambda: alone.link.connections, "the node for AU12")
        driver.play(pipeline, map(kinect_messages, demo_frames[::8]))
        pipeline.wait(lambda: alone.find(driver.clock), "its last answer")
    assert {tuple(message.faces[0].au) for message in pipeline.intensity + pipeline.activation} == {(6, 12)}
    assert {tuple(message.faces[0].au) for message in alone} == {(12,)}
    together = [message.faces[0].intensity[1] for message in pipeline.intensity]
    np.testing.assert_allclose([message.faces[0].intensity[0] for message in alone], together, atol=1e-3)


def test_a_bag_that_is_cut_off_gives_what_it_has_though_a_node_is_killed(demo_bag, demo_frames, tmp_path):
    whole = demo_bag.read_bytes()
    (tmp_path / "cut.bag").write_bytes(whole[: len(whole) * 2 // 3])
    with Pipeline(bag=tmp_path / "cut.bag", speed=0, done=tmp_path / "done") as pipeline:
        pipeline.wait(lambda: pipeline.intensity, "the first frame")
        pipeline.child("intensity").kill()
        pipeline.finish()
        assert "incomplete: " in pipeline.process.output
        assert "Traceback" not in pipeline.process.output
    assert len(demo_frames) / 2 < len(pipeline.landmarks) < len(demo_frames)
    assert pipeline.activation.stamps[-1] == pipeline.landmarks.stamps[-1]
    assert not (tmp_path / "done").exists()


def test_a_bad_setting_ends_the_launch_before_any_node_starts(tmp_path):
    (tmp_path / "settings.yaml").write_text("landmarks: {max_faces: 0}")
    with Pipeline(settings=tmp_path / "settings.yaml") as pipeline:
        assert pipeline.finish() != 0
        lines = pipeline.process.output.splitlines()
    assert [line for line in lines if "max_faces" in line] == [
        f"facs_au: {tmp_path}/settings.yaml: Expected `int` >= 1 - at `landmarks.max_faces`"
    ]
    assert not any("process[" in line or "Traceback" in line for line in lines)
