"""What the first node makes of cameras, of OpenFace's wrappers and of recordings."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from live.fake_ros import FakeNode, FakeRos

from facs_au import Analyzer, FacsAuError
from facs_au.frame import ImageHeader
from facs_au.live import player
from facs_au.live.camera import CameraInput
from facs_au.live.check import check, tried_options
from facs_au.live.openface import openface_input
from facs_au.live.options import Options
from facs_au.live.replay_eval import tried_job
from facs_au.live.steps import hri
from facs_au.live.streams import LANDMARKS, Moment
from facs_au.live.wire import image_fields, xyz

DEMO = Path(__file__).resolve().parents[2] / "demo" / "demo.bag"
STAMP = 7 * 10**9


@contextmanager
def running(ros):
    node = FakeNode(ros, "first")
    try:
        yield node
    finally:
        node.stop()


@pytest.fixture(scope="module")
def track(clip):
    return Analyzer().process_frame(clip[0])[0].track


def first_frame(options, images):
    """images: the frame_id, pixels and encoding for each topic."""
    ros = FakeRos()
    with running(ros) as node:
        publishers = [node.publisher(topic, "sensor_msgs/Image") for topic in images]
        camera = CameraInput(node, options, "")
        for publisher, (frame_id, *picture) in zip(publishers, images.values(), strict=True):
            fields = image_fields(ImageHeader(STAMP, frame_id), *picture)
            publisher.publish({**fields, "is_bigendian": False})
        return next(iter(camera)).frame, " ".join(ros.logged)


@pytest.mark.parametrize(
    ("frame_id", "named", "used"), [("rgb", False, True), ("depth", False, False), ("depth", True, True)]
)
def test_depth_in_another_frame_is_left_out_unless_the_user_named_it(frame_id, named, used):
    topic = "/camera/depth_registered/image_raw"
    images = {
        topic: (frame_id, np.ones((8, 8), np.uint16), "16UC1"),
        "/camera/rgb/image_raw": ("rgb", np.zeros((8, 8, 3), np.uint8), "rgb8"),
    }
    frame, said = first_frame(Options(camera="openni2", camera_info="none", depth=topic * named), images)
    assert (frame.depth is not None, "not registered" in said) == (used, not used)


@pytest.mark.parametrize("resend_s", [0, 60])
def test_the_last_image_waits_for_depth_that_the_transport_may_send_again(resend_s):
    def fields(pixels, encoding):
        return {**image_fields(ImageHeader(STAMP, ""), pixels, encoding), "is_bigendian": False}

    with running(FakeRos()) as node, ThreadPoolExecutor() as pool:
        node.RESEND_S = resend_s
        image, depth = (node.publisher(topic, "sensor_msgs/Image") for topic in ("image", "depth"))
        camera = CameraInput(node, Options(rgb="image", depth="depth", camera_info="none"), "")
        coming = pool.submit(next, iter(camera))
        image.publish(fields(np.zeros((8, 8), np.uint8), "mono8"))
        node.wait_until(coming.done, 0.5 if resend_s else 30)
        depth.publish(fields(np.ones((8, 8), np.uint16), "16UC1"))
        assert (coming.result().frame.depth is not None) == bool(resend_s)


@pytest.mark.parametrize("level", [200, 255])
def test_infrared_that_the_driver_has_clipped_is_named_with_the_remedy(level):
    images = {"/ir/image_raw": ("ir", np.full((64, 64), level, np.uint8), "mono8")}
    _, said = first_frame(Options(camera="azure_ir", depth="none", camera_info="none"), images)
    assert ("rescale_ir_to_mono8:=false" in said) == (level == 255)


GAZE = np.array([0.36, -0.48, -0.8])
HEADER = {"header": ImageHeader(STAMP, "optical")}
ANGLES = {"gaze_angle": xyz((*np.arctan2(GAZE[:2], -GAZE[2]), 0)), "left_gaze": {"position": xyz((1, 2, 3))}}
VECTORS = {"left_gaze": xyz(np.add(GAZE, (0.1, 0, 0))), "right_gaze": xyz(np.subtract(GAZE, (0.1, 0, 0)))}


@pytest.mark.parametrize(
    "form",
    [
        lambda face: {**HEADER, "faces": [{**face, **ANGLES}]},
        lambda face: {**HEADER, **face, **ANGLES},
        lambda face: {"faces": [{**HEADER, **face, **VECTORS}]},
    ],
    ids=["a list", "a bare face", "a list without a header"],
)
def test_each_of_openfaces_wrappers_gives_the_face_with_its_stamp_and_gaze(track, form):
    face = {"landmarks_3d": map(xyz, 1000 * track.points_m), "landmarks_2d": (xyz((*p, 0)) for p in track.pixels)}
    with running(FakeRos()) as node, ThreadPoolExecutor() as pool:
        publisher = node.publisher("openface2/faces", "openface2_ros/Faces")
        coming = pool.submit(next, openface_input(node, Options(landmarks="openface")))
        node.wait_until(lambda: publisher.connections)
        publisher.publish(form(face))
        node.wait_until(coming.done, 10)
        node.stop()
    assert coming.result().header == HEADER["header"]
    [got] = coming.result().frame.faces
    np.testing.assert_allclose(got.points_m, track.points_m, atol=1e-6)
    np.testing.assert_allclose(got.gaze, GAZE, atol=1e-6)


def test_the_hri_crop_has_the_size_that_the_parameters_give(clip, track, monkeypatch):
    monkeypatch.setattr(hri, "require_hri_msgs", lambda options: None)
    ros = FakeRos(**{"/humans/faces/width": 64, "/humans/faces/height": 96})
    heard, moment = ros.listen("/humans/faces/f0/cropped"), Moment(ImageHeader(STAMP, ""), 7.0, clip[0])
    moment[LANDMARKS] = [track]
    hri.HriStep(Options(hri=True), FakeNode(ros, "first")).process(moment)
    assert (heard[0].width, heard[0].height) == (64, 96)
    assert np.flatnonzero(np.frombuffer(heard[0].data, np.uint8).reshape(96, -1).any(1)).tolist() == [*range(16, 80)]
    with pytest.raises(FacsAuError, match="whole numbers"):
        hri.HriStep(Options(hri=True), FakeNode(FakeRos(**{"/humans/faces/width": 0}), "first"))


@pytest.fixture
def cut(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cut.bag").write_bytes(DEMO.read_bytes()[: DEMO.stat().st_size // 4])
    return "cut.bag"


def test_the_done_file_tells_a_whole_recording_from_a_cut_one(cut, monkeypatch):
    monkeypatch.setattr(player, "GRACE_S", 0)

    def play(bag):
        options = tried_options({"bag": str(bag), "speed": "0", "done": "done"})
        for _ in player.Player(FakeNode(FakeRos(), "first"), options, ""):
            assert not Path("done").exists()

    play(DEMO)
    assert Path("done").exists()
    with pytest.raises(FacsAuError, match="incomplete"):
        play(cut)
    assert not Path("done").exists()
    with pytest.raises(FacsAuError, match="holds something else"):
        tried_options({"bag": str(DEMO), "done": cut})


def test_the_replay_of_a_cut_recording_is_refused_and_the_old_report_set_aside(cut, capsys):
    Path("labels.csv").write_text("frame,AU12\n1,0\n")
    Path("evaluation.json").write_text("old")
    assert check([f"bag={cut}", "labels=labels.csv"], tried_job) == 1
    assert "cut off" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in Path().glob("evaluation*")] == [("evaluation.json~", "old")]
