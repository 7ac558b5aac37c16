import numpy as np
import pytest
import yaml
from sources.recordings import (
    BAG_FORMATS,
    EPOCH,
    PACKED_FORMATS,
    compressed,
    cut,
    encoded,
    flat,
    info,
    noise,
    raw,
    rvl,
    write_bag,
)

from facs_au.errors import InputError
from facs_au.frame import Camera
from facs_au.sources import SourceOptions, Unreadable, open_source
from facs_au.sources.presets import Topics, load_preset

RGB, DEPTH, INFO = load_preset().usual


def kinect(count, shape=(48, 64, 3)):
    """Depth has a stamp of its own, and comes before or after its image."""
    for index in range(count):
        image = RGB, index / 30, raw(noise(shape, seed=index), "rgb8")
        depth = DEPTH, index / 30 + 0.008, raw(flat(1000 + index, (24, 32), np.uint16), "16UC1")
        yield from (depth, image) if index % 2 else (image, depth)
        yield INFO, index / 30, info(500, projected_fx=480, width=shape[1], height=shape[0])


@pytest.mark.parametrize("form", BAG_FORMATS + PACKED_FORMATS)
def test_each_bag_format_gives_the_recorded_frames(tmp_path, form):
    source = open_source(write_bag(tmp_path, form, kinect(6)))
    frames = list(source)
    assert len(frames) == source.count == 6
    for index, frame in enumerate(frames):
        assert frame.stamp == pytest.approx(EPOCH + index / 30, abs=1e-6, rel=0)
        assert frame.header == (EPOCH * 10**9 + round(index / 30 * 1e9), "camera")
        assert frame.rgb and (frame.image == noise((48, 64, 3), seed=index)).all()
        assert (frame.depth == 1000 + index).all() and frame.camera == Camera(480, 480, 31.5, 23.5)


@pytest.mark.parametrize("form", ["sqlite3", "mcap", "sqlite3-message"])
def test_a_ros2_bag_opens_by_its_storage_file_and_without_its_metadata(tmp_path, form):
    folder = write_bag(tmp_path, form, kinect(3))
    (folder / "metadata.yaml").unlink()
    assert len(list(open_source(folder))) == len(list(open_source(next(folder.iterdir())))) == 3


@pytest.mark.parametrize("form", BAG_FORMATS + PACKED_FORMATS)
def test_a_cut_off_bag_gives_what_it_has_and_then_says_so(tmp_path, form):
    path = write_bag(tmp_path, form, kinect(20, (240, 320, 3)))
    cut(next(path.glob("recording*")) if path.is_dir() else path, 0.6)
    frames = []
    with pytest.raises(InputError, match="cut off"):
        frames.extend(open_source(path))
    assert 9 <= len(frames) <= 12
    assert all((frame.image == noise((240, 320, 3), seed=index)).all() for index, frame in enumerate(frames))
    assert frames[5].depth[0, 0] == 1005 and frames[5].camera.fx == 480


def test_a_database_that_is_cut_anywhere_gives_no_image_that_is_partly_zeros(tmp_path):
    images = [noise((48, 64, 3), seed=index) for index in range(6)]
    folder = write_bag(tmp_path, "sqlite3", [(RGB, index, raw(image, "bgr8")) for index, image in enumerate(images)])
    database, counts = next(folder.glob("*.db3")), set()
    whole = database.read_bytes()
    for size in range(1, len(whole) - 4096, 1500):
        database.write_bytes(whole[:size])
        frames = []
        with pytest.raises(InputError, match="cut off"):
            frames.extend(open_source(folder))
        np.testing.assert_array_equal([frame.image for frame in frames], images[: len(frames)])
        counts.add(len(frames))
    assert counts >= {0, 1, 2, 3}


@pytest.mark.parametrize("second", [None, b""], ids=["missing", "empty"])
def test_a_split_bag_that_lacks_a_file_gives_the_others_and_then_says_so(tmp_path, second):
    folder = write_bag(tmp_path, "mcap", kinect(3))
    metadata = yaml.safe_load((folder / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["relative_file_paths"].append("second.mcap")
    (folder / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    if second is not None:
        (folder / "second.mcap").write_bytes(second)
    frames = []
    with pytest.raises(InputError, match=r"cut off: second\.mcap"):
        frames.extend(open_source(folder))
    assert len(frames) == 3


def test_a_file_that_is_no_bag_is_refused(tmp_path):
    (tmp_path / "text.bag").write_text("shopping")
    with pytest.raises(InputError, match="not a bag"):
        open_source(tmp_path / "text.bag")


def test_compressed_topics_and_given_intrinsics(tmp_path):
    depth = noise((48, 64), np.uint16)
    entries = [
        (f"{RGB}/compressed", 0, compressed("rgb8; jpeg compressed bgr8", encoded(".jpg", flat(90)))),
        (f"{DEPTH}/compressedDepth", 0, compressed("16UC1; compressedDepth rvl", bytes(12) + rvl(depth))),
        (INFO, 0, info(float("nan"))),
    ]
    camera = Camera(1, 2, 3, 4)
    (frame,) = open_source(write_bag(tmp_path, "mcap", entries), SourceOptions(camera=camera))
    assert (frame.image == 90).all() and (frame.depth == depth).all() and frame.camera == camera


def test_a_bad_image_keeps_its_place_among_the_readings(tmp_path):
    entries = [(RGB, index, raw(flat(index), "bgr8" if index != 1 else "hsv")) for index in range(3)]
    with open_source(write_bag(tmp_path, "ros1", entries)) as source:
        first, second, third = source.readings
    assert second == Unreadable(EPOCH + 1, f"{RGB}: the image encoding 'hsv' is not supported")
    assert (first.image[0, 0, 0], third.image[0, 0, 0]) == (0, 2)


def test_images_without_stamps_take_the_time_of_recording(tmp_path):
    path = write_bag(tmp_path, "ros1", [("/image", None, raw(flat(0), "bgr8"))] * 2)
    assert [frame.stamp - EPOCH for frame in open_source(path)] == pytest.approx([0, 0.01], abs=1e-6)


@pytest.mark.parametrize(("frame_id", "used"), [("/camera", True), ("depth_camera", False)])
def test_depth_of_an_unknown_driver_is_used_if_it_is_in_the_images_frame(tmp_path, frame_id, used):
    entries = [("/image", 0, raw(flat(0), "bgr8")), ("/depth", 0, raw(flat(1, (48, 64), np.float32), "32FC1"))]
    (frame,) = open_source(write_bag(tmp_path, "ros1", entries, {"/depth": frame_id}))
    assert (frame.depth is not None) == used


def test_depth_is_dropped_when_the_driver_stops_registering_it_unless_it_is_named(tmp_path, caplog):
    entries = list(kinect(4))
    for topic, seconds, message in entries:
        message.frame_id = "depth_optical" if topic == DEPTH and seconds > 2 / 30 else "rgb_optical"
    path = write_bag(tmp_path, "ros1", entries)
    assert [frame.depth is not None for frame in open_source(path)] == [True, True, False, False]
    assert "not registered" in caplog.text
    assert all(frame.depth is not None for frame in open_source(path, SourceOptions(topics=Topics(depth=DEPTH))))
