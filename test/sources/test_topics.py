import pytest

from facs_au.errors import InputError, SettingsError
from facs_au.sources.presets import Topics, load_preset, presets
from facs_au.sources.topics import choose_topics


def choose(*topics, frames=None, **options):
    infos = [topic for topic in topics if topic.endswith("info")]
    images = [topic for topic in topics if topic not in infos]
    return choose_topics(images, infos, lambda topic: (frames or {}).get(topic, ""), **options)


@pytest.mark.parametrize("name", presets())
def test_each_driver_is_recognised_unaided(name):
    usual = load_preset(name).usual
    assert choose(*filter(None, usual)) == usual


def test_of_one_cameras_many_topics_the_rectified_and_registered_ones_win():
    usual = load_preset().usual
    others = ("/camera/rgb/image_raw", "/camera/rgb/image_mono", "/camera/depth/image_raw", "/camera/ir/image_raw")
    assert choose(*others, f"{usual.rgb}/compressed", "/camera/depth/camera_info", *usual) == usual


def test_compressed_topics_under_names_of_their_own():
    topics = Topics(
        "/depth_cam/color/image_raw/compressed",
        "/depth_cam/aligned_depth_to_color/image_raw/compressedDepth",
        "/depth_cam/color/camera_info",
    )
    assert choose(*topics, "/depth_cam/depth/image_rect_raw", "/depth_cam/depth/camera_info") == topics


def test_depth_and_info_in_the_images_frame_belong_to_it():
    frames = dict.fromkeys(("/left/image", "/a/depth", "/a/info"), "left")
    topics = (*frames, "/right/image", "/right/depth_registered", "/right/camera_info")
    assert choose(*topics, frames=frames, named=Topics("left/image")) == tuple(frames)


def test_unregistered_depth_is_left_out_with_a_warning_unless_it_is_named(caplog):
    topics = ("/camera/rgb/image_color", "/camera/depth/image_raw")
    assert choose(*topics).depth is None
    assert "/camera/depth/image_raw" in caplog.text
    assert choose(*topics, named=Topics(depth=topics[1])).depth == topics[1]


def test_several_cameras_are_listed_and_a_preset_or_a_name_decides():
    hd, sd = load_preset("kinect2_hd").usual, load_preset("kinect2_sd").usual
    with pytest.raises(InputError, match=f"--rgb-topic.*{hd.rgb}, {sd.rgb}"):
        choose(*hd, *sd)
    assert choose(*hd, *sd, preset="kinect2_sd") == sd
    assert choose(*hd, *sd, named=Topics(hd.rgb, "none")) == hd._replace(depth=None)


def test_a_wrong_name_is_answered_with_those_that_exist():
    with pytest.raises(InputError, match=r"/imgae.*: /image$"):
        choose("/image", named=Topics("/imgae"))
    with pytest.raises(InputError, match=r"/usb_cam/image_raw.*: /image$"):
        choose("/image", preset="webcam")
    with pytest.raises(InputError, match=r"no colour or infrared topic.*/depth/image"):
        choose("/depth/image")
    with pytest.raises(SettingsError, match="kinect1, "):
        load_preset("kinect3")


@pytest.mark.parametrize(
    ("rgb", "depth", "frames", "used"),
    [
        ("/camera/rgb/image_raw", "/camera/depth_registered/image_raw", ("rgb_optical", "depth_optical"), False),
        ("/camera/rgb/image_raw", "/camera/depth_registered/image_raw", ("/rgb_optical", "rgb_optical"), True),
        ("/head/color/image", "/head/aligned_depth/image", ("rgb_optical", "depth_optical"), False),
        ("/head/color/image", "/head/aligned_depth/image", ("", ""), True),
        ("/head/color/image", "/head/depth/image", ("", ""), False),
        ("/head/color/image", "/head/depth/image", ("0", "0"), False),
        ("/d4/infra1/image", "/d4/depth/image", ("d4_infra1_optical_frame", "d4_depth_optical_frame"), True),
        ("/d4/infra2/image", "/d4/depth/image", ("d4_infra2_optical_frame", "d4_depth_optical_frame"), False),
        ("/d4/color/image", "/d4/depth/image", ("d4_color_optical_frame", "d4_aligned_depth_to_color_frame"), True),
    ],
)
def test_frames_outrank_names_and_a_placeholder_is_no_frame(caplog, rgb, depth, frames, used):
    assert choose(rgb, depth, frames=dict(zip((rgb, depth), frames, strict=True))).depth == (depth if used else None)
    assert ("no depth is registered" in caplog.text) != used


def test_the_presets_next_depth_is_taken_when_the_first_is_not_registered():
    rgb, (first, *_, last) = load_preset().rgb[0], load_preset().depth
    assert choose(rgb, first, last, frames={rgb: "rgb", first: "depth", last: "rgb"}).depth == last
