"""One recording, published as each driver would publish it, through the real launch."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import pytest
from launching import VERSION
from ros_rig import KINECT, PERIOD, SECOND, Driver, Pipeline, image_message, info_message, kinect_messages
from sources.recordings import encoded

from facs_au import Analyzer, Camera
from facs_au.sources.presets import presets

pytestmark = pytest.mark.usefixtures("ros")

AZURE_LENS = (0.52, -2.7, 0.0007, -0.0003, 1.6, 0.40, -2.5, 1.5)


@dataclass(frozen=True)
class Form:
    topics: str  # image, depth and camera_info under `prefix`
    prefix: str
    encoding: str
    size: tuple[int, int] = (640, 480)
    depth_size: tuple[int, int] | None = None
    hole: float | None = None  # depth is in metres, with this for a hole
    depth_lead_s: float = 0.0
    lens: tuple[float, ...] = ()
    padding: int = 0
    depth_shift: tuple[int, int] = (0, 0)  # pixels, right and down


FORMS = {
    "kinect1": Form(
        "rgb/image_raw depth_registered/hw_registered/image_rect_raw rgb/camera_info",
        "/camera/",
        "bayer_grbg8",
        size=(1280, 1024),
        depth_size=(640, 480),
        depth_lead_s=0.012,
    ),
    "kinect1_ir": Form("ir/image_raw depth/image_raw ir/camera_info", "/camera/", "mono16", depth_shift=(-5, -4)),
    "kinect2": Form("image_color_rect image_depth_rect camera_info", "/kinect2/qhd/", "bgr8", (960, 540)),
    "kinect2_hd": Form("image_color_rect image_depth_rect camera_info", "/kinect2/hd/", "bgr8", (1920, 1080)),
    "kinect2_sd": Form("image_color_rect image_depth_rect camera_info", "/kinect2/sd/", "bgr8", (512, 424)),
    "kinect2_ir": Form("image_ir_rect image_depth_rect camera_info", "/kinect2/sd/", "16UC1", (512, 424)),
    "azure": Form(
        "rgb/image_raw depth_to_rgb/image_raw rgb/camera_info", "/k4a/", "bgra8", (1280, 720), hole=0, lens=AZURE_LENS
    ),
    "azure_ir": Form("ir/image_raw depth/image_raw ir/camera_info", "/", "mono16", (640, 576), lens=AZURE_LENS),
    "openni2": Form(
        "rgb/image_raw depth_registered/image_raw rgb/camera_info", "/camera/", "rgb8", hole=np.nan, depth_lead_s=-0.009
    ),
    "realsense": Form(
        "color/image_raw aligned_depth_to_color/image_raw color/camera_info", "/camera/", "rgb8", padding=32
    ),
    "realsense_ir": Form("infra1/image_rect_raw depth/image_rect_raw infra1/camera_info", "/camera/", "mono8"),
    "orbbec": Form("color/image_raw depth/image_raw color/camera_info", "/camera/", "rgb8", (1280, 720)),
    "v4l2": Form("image_raw - camera_info", "/", "rgb8"),
    "webcam": Form("image_raw - camera_info", "/usb_cam/", "rgb8"),
}
ROS2_FORMS = {
    **{name: FORMS[name] for name in ("orbbec", "v4l2")},
    "azure": replace(FORMS["azure"], prefix="/"),
    "realsense": replace(FORMS["realsense"], prefix="/camera/camera/"),
    "webcam": Form("image_raw - camera_info", "/camera1/", "yuv422_yuy2"),
}


def encode(bgr, encoding):
    if encoding == "bayer_grbg8":
        rows, columns = np.indices(bgr.shape[:2])
        return bgr[rows, columns, np.array([[1, 2], [0, 1]])[rows % 2, columns % 2]]
    if encoding == "yuv422_yuy2":
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_YUY2)
    grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
    return {
        "bgr8": bgr,
        "rgb8": bgr[..., ::-1],
        "bgra8": cv2.cvtColor(bgr, cv2.COLOR_BGR2BGRA),
        "mono8": grey,
        "mono16": grey.astype(np.uint16) * 4,
        "16UC1": grey.astype(np.uint16) * 100,
    }[encoding]


@cache
def lens_map(source, camera, size):
    """For each pixel of `camera`, where `source` sees the same ray."""
    old, new = (np.array([[c.fx, 0, c.cx], [0, c.fy, c.cy], [0, 0, 1]]) for c in (source, camera))
    grid = np.indices(size[::-1], np.float32)[::-1].reshape(2, -1).T[:, None].copy()
    return cv2.undistortPoints(grid, new, np.array(camera.distortion or (0.0,) * 4), P=old).reshape(*size[::-1], 2)


def as_driver_sends(frame, form):
    width, height = form.size
    depth_size = form.depth_size or form.size

    def view(pixels, size, lens, interpolation):
        scale = size[0] / width * min(width / frame.image.shape[1], height / frame.image.shape[0])
        centre = (size[0] - 1) / 2, (height * size[0] / width - 1) / 2
        camera = Camera(frame.camera.fx * scale, frame.camera.fy * scale, *centre, lens)
        return cv2.remap(pixels, lens_map(frame.camera, camera, size), None, interpolation), camera

    bgr, camera = view(frame.image[..., ::-1] if frame.rgb else frame.image, form.size, form.lens, cv2.INTER_CUBIC)
    colour = image_message(encode(bgr, form.encoding), form.encoding, form.padding)
    if " - " in form.topics:
        return colour, None, {"width": width, "height": height}
    registered = cv2.resize(frame.depth, frame.image.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    millimetres = view(registered, depth_size, form.lens, cv2.INTER_NEAREST)[0]
    millimetres = np.roll(millimetres, form.depth_shift, axis=(1, 0))
    if form.hole is None:
        depth = image_message(millimetres, "16UC1", form.padding)
    else:
        depth = image_message(np.where(millimetres, millimetres / 1000, form.hole).astype(np.float32), "32FC1")
    return colour, depth, info_message(camera, bgr)


@pytest.mark.parametrize("preset", presets() if VERSION == 1 else ROS2_FORMS)
def test_each_drivers_form_gives_the_clean_runs_values(preset, demo_frames):
    form = (FORMS if VERSION == 1 else ROS2_FORMS)[preset]
    topics = [None if name == "-" else form.prefix + name for name in form.topics.split()]
    frames = demo_frames[:: len(demo_frames) // 15]
    with (
        Driver(topics, form.depth_lead_s) as driver,
        Pipeline(camera=preset, single_process=True) as pipeline,
    ):
        shots = [as_driver_sends(frame, form) for frame in frames]
        pipeline.wait_for(driver)
        answers = driver.play(pipeline, shots)

    analyzer, errors = Analyzer(), []
    for index, (frame, (landmarks, intensity)) in enumerate(zip(frames, answers, strict=True)):
        known = frame if topics[1] else replace(frame, depth=None, camera=None)
        [clean] = analyzer.process_frame(replace(known, stamp=index * PERIOD / SECOND))
        [face] = landmarks.faces
        position = np.array([face.pose.position.x, face.pose.position.y, face.pose.position.z])
        assert face.depth_used == bool(topics[1])
        assert np.linalg.norm(position - clean.track.position_m) < 0.01
        errors.append(np.abs(intensity.faces[0].intensity - clean.intensities.intensity))
    assert np.nanmean(errors, axis=0).max() < 0.25


def test_a_driver_that_starts_late_is_followed_to_its_best_topics_that_are_not_silent(demo_frames):
    frame = demo_frames[0]
    shot, packed = (
        kinect_messages(frame),
        (
            {
                "format": "bayer_grbg8; jpeg compressed ",
                "data": encoded(".jpg", encode(frame.image[..., ::-1] if frame.rgb else frame.image, "bayer_grbg8")),
            },
            {"format": "16UC1; compressedDepth png", "data": bytes(12) + encoded(".png", frame.depth)},
            None,
        ),
    )
    lesser = "/camera/rgb/image_raw/compressed", "/camera/depth_registered/hw_registered/image_rect_raw/compressedDepth"

    def follow(driver, messages):
        def with_depth():
            return any(face.depth_used for message in pipeline.landmarks[start:] for face in message.faces)

        start = len(pipeline.landmarks)
        driver.play_until(pipeline, messages, with_depth, "a face with depth")

    with Driver() as best, Pipeline(single_process=True) as pipeline:
        pipeline.logged(f"no images on {KINECT[0]}")
        with Driver((*lesser, None)) as other:
            follow(other, packed)
            other.play_until(
                pipeline, packed, lambda: f"{lesser[0]} is coming in now" in pipeline.process.output, "word"
            )
            best.clock = other.clock + PERIOD * 30
            best.play_until(pipeline, shot, lambda: not other.subscribed, "the lesser topics to be left")
        follow(best, shot)
        status = pipeline.status("au_pipeline")
    assert (status["rgb"], status["depth"]) == KINECT[:2]
    assert not any(word in pipeline.process.output for word in ("Traceback", "escalating")), "Ctrl-C ends it quietly"


def test_a_misnamed_topic_is_named_beside_the_ones_that_exist():
    with Driver(), Pipeline(rgb="/camera/rgb/image_colour", single_process=True) as pipeline:
        [line] = pipeline.logged("no images on /camera/rgb/image_colour")
    assert KINECT[0] in line
