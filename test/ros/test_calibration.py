"""The calibration service of real nodes, and what outlives a killed one."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from ros_rig import Driver, Pipeline, command, kinect_messages, stamp

from facs_au import Analyzer, FacsAuError
from facs_au.live.steps.features import SERVICE, SERVICE_TYPE
from facs_au.neutral.profile import NeutralProfile
from facs_au.results import Calibration
from facs_au.ros.client import calibrate
from facs_au.ros.version import adapter

pytestmark = pytest.mark.usefixtures("ros")


@pytest.fixture(scope="module")
def shot(demo_frames):
    return kinect_messages(demo_frames[0])


@pytest.fixture(scope="module")
def profile(demo_frames, tmp_path_factory):
    path = tmp_path_factory.mktemp("profiles") / "neutral.npz"
    Analyzer().calibrate(demo_frames[:3]).save(path)
    return path


def face_now(driver, pipeline, shot):
    return driver.play(pipeline, [shot] * 3)[-1][1].faces[0]


def kill_and_play_on(node, driver, pipeline, shot):
    pipeline.child(node).kill()
    killed_at = driver.clock
    driver.play_until(
        pipeline, shot, lambda: stamp(pipeline.activation[-1]) > killed_at, f"output after the death of {node}"
    )
    pipeline.wait_for(driver)
    # DDS can show a listener connected before the new node has found it.
    listeners, back_at = (pipeline.landmarks, pipeline.intensity, pipeline.activation), driver.clock
    driver.play_until(pipeline, shot, lambda: all(stamp(each[-1]) > back_at for each in listeners), "every topic")
    return face_now(driver, pipeline, shot)


class TestRunningPipeline:
    @pytest.fixture(scope="class")
    @classmethod
    def launched(cls, ros, profile):
        with Driver() as driver, Pipeline(neutral=profile) as pipeline:
            pipeline.wait_for(driver)
            yield driver, pipeline

    @pytest.fixture
    def rig(self, launched, shot):
        face_now(*launched, shot)
        return *launched, shot

    def test_a_launchs_profile_holds_until_a_reset_and_does_not_come_back(self, rig):
        assert face_now(*rig).calibration == Calibration.FIXED
        calibrate("reset")
        assert face_now(*rig).calibration != Calibration.FIXED
        assert kill_and_play_on("features", *rig).calibration != Calibration.FIXED

    def test_a_capture_ends_by_itself_and_can_be_saved_and_loaded(self, rig, tmp_path):
        driver, pipeline, shot = rig
        calibrate("reset")
        start = len(pipeline.intensity)
        with ThreadPoolExecutor() as pool:
            capture = pool.submit(calibrate, "capture")
            driver.play_until(pipeline, shot, capture.done, "the capture's end")
        assert "captured" in capture.result()
        assert Calibration.CAPTURING in {message.faces[0].calibration for message in pipeline.intensity[start:]}
        assert face_now(*rig).calibration == Calibration.FIXED

        command("calibrate", "--save", tmp_path / "me.npz")
        assert NeutralProfile.load(tmp_path / "me.npz").settled
        calibrate("reset")
        calibrate("load", str(tmp_path / "me.npz"))
        assert face_now(*rig).calibration == Calibration.FIXED

    def test_freezing_ends_a_capture(self, rig):
        pipeline = rig[1]
        calibrate("reset")
        with ThreadPoolExecutor() as pool:
            capture = pool.submit(calibrate, "capture")
            pipeline.wait(lambda: face_now(*rig).calibration == Calibration.CAPTURING, "the capture's start")
            calibrate("freeze")
        assert "captured" in capture.result()
        assert face_now(*rig).calibration == Calibration.FIXED

    @pytest.mark.parametrize(
        ("action", "path", "named"),
        [
            ("smile", "", "capture, freeze, reset, save, load"),
            ("save", "", "absolute path"),
            ("save", "{tmp}/no/folder.npz", "cannot write"),
            ("load", "{tmp}/missing.npz", "missing.npz"),
        ],
    )
    def test_a_bad_request_is_refused_and_changes_nothing(self, rig, profile, tmp_path, action, path, named):
        calibrate("load", str(profile))
        reply = adapter().call(SERVICE, SERVICE_TYPE, {"action": action, "path": path.format(tmp=tmp_path)})
        assert not reply.success
        assert named in reply.message
        assert face_now(*rig).calibration == Calibration.FIXED

    @pytest.mark.parametrize("node", ["landmarks", "features", "intensity", "activation"])
    def test_a_killed_node_respawns_and_the_calibration_survives(self, rig, demo_frames, tmp_path, node):
        # Not the launch's profile, nor the face at rest: only this very profile gives the same intensities again.
        [smiling] = Analyzer().process_frame(demo_frames[len(demo_frames) // 3])
        NeutralProfile((smiling.track,), 1, True).save(tmp_path / "other.npz")
        calibrate("load", str(tmp_path / "other.npz"))
        (tmp_path / "other.npz").unlink()
        before = [face_now(*rig) for _ in range(5)][-1]
        kill_and_play_on(node, *rig)
        after = [face_now(*rig) for _ in range(5)][-1]
        assert after.calibration == Calibration.FIXED
        np.testing.assert_allclose(after.intensity, before.intensity, atol=0.2)
        assert (after.id != before.id) == (node == "landmarks")

    def test_no_face_is_written_to_disk(self, rig, profile):
        calibrate("load", str(profile))
        written = [path for path in Path(os.environ["ROS_HOME"]).rglob("*") if path.is_file()]
        assert {path.suffix for path in written if "_cache" not in path.name} <= {".log", ".pid"}
        assert max(len(line) for path in written for line in path.read_bytes().splitlines()) < 20_000


def test_a_calibration_does_not_reach_a_later_launch(shot, profile):
    states = []
    for _ in range(2):
        with Driver() as driver, Pipeline(single_process=True) as pipeline:
            pipeline.wait_for(driver)
            states.append(face_now(driver, pipeline, shot).calibration)
            calibrate("load", str(profile))
    assert Calibration.FIXED not in states


def test_without_a_pipeline_the_client_says_so():
    with pytest.raises(FacsAuError, match="is the pipeline running"):
        calibrate("freeze")
