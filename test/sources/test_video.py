from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from sources.recordings import cut, flat, noise, with_latin1_tags, write_video

from facs_au.errors import InputError
from facs_au.sources import open_source

FORMATS = {".mp4": "mpeg4", ".mkv": "mpeg4", ".avi": "mpeg4", ".flv": "flv", ".m2ts": "libx264", ".mxf": "mpeg2video"}


@pytest.mark.parametrize("name", ["clip.mp4", "concat: é 映像.mkv"])
def test_frames_have_their_own_times_from_zero(tmp_path, name):
    milliseconds = [500, 533, 540, 900, 940]
    frames = list(open_source(write_video(tmp_path / name, [flat((200, 100, 30))] * 5, milliseconds)))
    assert [frame.stamp for frame in frames] == pytest.approx([0, 0.033, 0.04, 0.4, 0.44])
    assert not frames[0].rgb and np.abs(frames[0].image - np.array((200, 100, 30))).max() < 6


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_rotation_tag_turns_the_image_as_opencv_does(tmp_path, rotation):
    image = flat(0)
    image[:16, :16] = 255
    path = write_video(tmp_path / "phone.mp4", [image] * 2, rotation=rotation)
    turned = next(iter(open_source(path))).image > 128
    np.testing.assert_array_equal(turned, np.rot90(image, rotation // 90) > 128)
    np.testing.assert_array_equal(turned, cv2.VideoCapture(str(path)).read()[1] > 128)


@pytest.mark.parametrize("rotation", [0, 90, 180, -90])
@pytest.mark.parametrize(("flip", "axis"), [("hflip", 1), ("vflip", 0)])
def test_a_mirror_tag_applies_after_the_rotation(tmp_path, rotation, flip, axis):
    image = flat(0)
    image[:16, :32] = 255
    for frame in open_source(write_video(tmp_path / "selfie.mp4", [image] * 2, rotation=rotation, flips=[flip])):
        np.testing.assert_array_equal(frame.image > 128, np.flip(np.rot90(image, rotation // 90), axis) > 128)


def test_tags_need_not_be_utf8(tmp_path):
    assert len(list(open_source(with_latin1_tags(write_video(tmp_path / "old.mp4", [flat(0)] * 2))))) == 2


def test_pixels_come_out_square(tmp_path):
    (frame,) = open_source(write_video(tmp_path / "wide.mp4", [flat(0)], aspect=Fraction(3, 2)))
    assert frame.image.shape == (48, 96, 3)


def test_infrared_video_keeps_16_bits(tmp_path):
    image = noise((48, 64), np.uint16)
    (frame,) = open_source(write_video(tmp_path / "ir.mkv", [image], codec="ffv1", layout="gray16le"))
    np.testing.assert_array_equal(frame.image, image)


@pytest.mark.parametrize(("suffix", "codec"), FORMATS.items())
def test_a_cut_off_video_gives_what_it_has_and_then_says_so(tmp_path, suffix, codec):
    path = write_video(tmp_path / f"clip{suffix}", [noise((48, 64, 3), seed=seed) for seed in range(40)], codec=codec)
    assert len(list(open_source(path))) == 40
    frames = []
    with pytest.raises(InputError, match="cut off"):
        frames.extend(open_source(cut(path, 0.501)))
    assert 5 <= len(frames) <= 21 and (len(frames) >= 15 or FORMATS[suffix] != "mpeg4")


@pytest.mark.parametrize("name", ["notes.txt", "table.dat", "clip.mp4"])
def test_text_is_not_a_video(tmp_path, name):
    (tmp_path / name).write_text("frame, success\n1, 1\n" * 200)
    with pytest.raises(InputError, match="not a video"):
        open_source(tmp_path / name)


def test_a_video_is_whole_although_its_sound_goes_on_longer(tmp_path):
    with av.open(str(tmp_path / "talk.mov"), "w") as container:
        video, audio = container.add_stream("mpeg4", 25, width=64, height=48), container.add_stream("pcm_s16le", 8000)
        for picture in [*(av.VideoFrame.from_ndarray(flat(0), "bgr24") for _ in range(5)), None]:
            container.mux(video.encode(picture))
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 32_000), np.int16), "s16", "stereo")
        sound.sample_rate = 8000
        container.mux(audio.encode(sound))
    assert len(list(open_source(tmp_path / "talk.mov"))) == 5


def test_a_camera_is_live_and_its_end_is_a_fault(tmp_path, monkeypatch):
    device = cv2.VideoCapture(str(write_video(tmp_path / "clip.avi", [flat(0)] * 3)))
    monkeypatch.setattr(cv2, "VideoCapture", {0: device}.get)
    source, frames = open_source(0), []
    with pytest.raises(InputError, match="camera 0 stopped"):
        frames.extend(source)
    assert source.live and len(frames) == 3 and frames[0].stamp < frames[2].stamp
    assert not device.isOpened()
