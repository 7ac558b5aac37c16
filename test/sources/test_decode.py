import contextlib
import json
import struct
import subprocess
import tracemalloc
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sources.recordings import compressed, encoded, flat, info, noise, raw, rvl

from facs_au.errors import InputError
from facs_au.frame import Camera, Frame
from facs_au.sources.decode import decode_camera, decode_depth, decode_frame, decode_image, is_rectified, stamp_of
from facs_au.sources.sync import Matched

DEPTH_HEADER = bytes(12)
PATTERNS = ("rggb", "bggr", "gbrg", "grbg")
ENCODINGS = {
    **dict.fromkeys(("rgb8", "bgr8"), ((12, 16, 3), np.uint8)),
    **dict.fromkeys(("rgba8", "bgra8"), ((12, 16, 4), np.uint8)),
    **dict.fromkeys(("rgb16", "bgr16"), ((12, 16, 3), np.uint16)),
    **dict.fromkeys(("mono8", *(f"bayer_{pattern}8" for pattern in PATTERNS)), ((12, 16), np.uint8)),
    **dict.fromkeys(("mono16", "16UC1", "bayer_grbg16"), ((12, 16), np.uint16)),
    "yuv422": ((12, 16, 2), np.uint8),
}
CV_BRIDGE = """
import json, sys
from cv_bridge import CvBridge
from sensor_msgs.msg import Image
results = []
for fields, wanted in json.load(sys.stdin):
    message = Image(**{**fields, "data": bytes(fields["data"])})
    results.append(CvBridge().imgmsg_to_cv2(message, wanted).tolist())
json.dump(results, sys.stdout)
"""
depth_images = arrays(np.uint16, array_shapes(min_dims=2, max_dims=2), elements=st.just(0) | st.integers(0, 65535))


def bgr(message):
    image, rgb = decode_image(message)
    return image if image.ndim == 2 else image[..., 2::-1] if rgb else image[..., :3]


def test_every_encoding_decodes_as_cv_bridge_does():
    # cv_bridge is built against Debian's NumPy 1, and so runs in Debian's own Python.
    python = ["/usr/bin/python3", "-I", "-c"]
    if subprocess.run([*python, "import cv_bridge"], capture_output=True).returncode:
        pytest.skip("needs Debian's python3-cv-bridge")
    messages = [raw(noise(*kind), name, big_endian=name == "mono16") for name, kind in ENCODINGS.items()]
    cases = [
        ({**vars(message), "data": list(message.data)}, "bgr8" if bgr(message).ndim == 3 else "passthrough")
        for message in messages
    ]
    done = subprocess.run([*python, CV_BRIDGE], input=json.dumps(cases), capture_output=True, text=True, check=True)
    for message, expected in zip(messages, json.loads(done.stdout), strict=True):
        np.testing.assert_array_equal(bgr(message), expected, message.encoding)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_bayer_mosaic_gives_the_colour_it_was_sampled_from(pattern):
    colour = {"b": 20, "g": 120, "r": 220}
    mosaic = np.tile(np.array([colour[letter] for letter in pattern], np.uint8).reshape(2, 2), (4, 4))
    packed = compressed(f"bayer_{pattern}8; png compressed ", encoded(".png", mosaic))
    for message in (raw(mosaic, f"bayer_{pattern}8"), packed):
        assert (bgr(message) == (20, 120, 220)).all()


@pytest.mark.parametrize(("encoding", "red"), [("yuv422", (90, 81, 240, 81)), ("yuv422_yuy2", (81, 90, 81, 240))])
def test_both_yuv_byte_orders_give_red(encoding, red):
    pixels = np.tile(np.array(red, np.uint8).reshape(1, 2, 2), (2, 2, 1))
    assert np.abs(bgr(raw(pixels, encoding)) - np.array((0, 0, 255))).max() <= 2


@pytest.mark.parametrize("encoding", ["rgb8", "bgra8", "mono8", "mono16"])
def test_an_image_that_a_frame_can_take_is_not_copied(encoding):
    message = raw(noise(*ENCODINGS[encoding]), encoding, padding=4)
    image, _ = decode_image(message)
    assert np.shares_memory(Frame(image, 0.0).image, np.frombuffer(message.data, np.uint8))


@given(st.sampled_from(list(ENCODINGS)), st.integers(0, 9), st.booleans())
def test_padding_and_byte_order_change_nothing(encoding, padding, big_endian):
    pixels = noise(*ENCODINGS[encoding])
    image, _ = decode_image(raw(pixels, encoding, padding=padding, big_endian=big_endian))
    np.testing.assert_array_equal(cv2.flip(image, 0)[::-1], decode_image(raw(pixels, encoding))[0])


@pytest.mark.parametrize(
    ("form", "rgb"), [("rgb8; png compressed bgr8", False), ("png", False), ("rgb8; png compressed rgb8", True)]
)
def test_a_compressed_image_has_the_channel_order_that_its_format_ends_in(form, rgb):
    pixels = noise((6, 8, 3))
    image, is_rgb = decode_image(compressed(form, encoded(".png", pixels)))
    assert is_rgb == rgb and (image == pixels).all()


def test_compressed_infrared_keeps_16_bits():
    pixels = noise((6, 8), np.uint16)
    np.testing.assert_array_equal(bgr(compressed("mono16; png compressed ", encoded(".png", pixels))), pixels)


@given(depth_images)
def test_millimetres_survive_every_transport(depth):
    for message in (
        raw(depth, "16UC1", padding=3, big_endian=True),
        compressed("16UC1; compressedDepth", DEPTH_HEADER + encoded(".png", depth)),
        compressed("16UC1; compressedDepth png", DEPTH_HEADER + encoded(".png", depth)),
        compressed("16UC1; compressedDepth rvl", DEPTH_HEADER + rvl(depth)),
        compressed("16UC1; tiff compressed", encoded(".tiff", depth)),
    ):
        np.testing.assert_array_equal(decode_depth(message), depth, strict=True)


def test_rvl_worked_out_on_paper():
    # 1 hole, 2 pixels, +5 (zigzag 10: nibbles a 1), -1 (zigzag 1), 1 hole, 0 pixels
    stream = struct.pack("<III", 2, 2, 0x12A11100)
    assert decode_depth(compressed("16UC1; compressedDepth rvl", DEPTH_HEADER + stream)).tolist() == [[0, 5], [4, 0]]


@pytest.mark.parametrize("codec", ["png", "rvl"])
def test_metres_come_back_from_their_quantised_inverse(codec):
    metres, scale, offset = np.array([[0.5, 1.0], [np.nan, 2.0]], np.float32), 10100.0, -1009.0
    inverse = np.nan_to_num(scale / metres + offset).astype(np.uint16)
    data = struct.pack("<iff", 0, scale, offset) + (rvl(inverse) if codec == "rvl" else encoded(".png", inverse))
    np.testing.assert_allclose(decode_depth(compressed(f"32FC1; compressedDepth {codec}", data)), metres, atol=1e-3)
    np.testing.assert_array_equal(decode_depth(raw(metres, "32FC1", big_endian=True)), metres, strict=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data": bytes(100)}, "cut off"),
        ({"step": 64}, "step is 64"),
        ({"step": 200}, "step is wrong"),
        ({"encoding": "h264"}, "'h264' is not supported"),
        ({"width": 0}, "empty"),
        ({"width": 16, "encoding": "32FC1"}, "is this depth"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        decode_image(SimpleNamespace(**{**vars(raw(flat(0), "bgr8")), **change}))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_truncated_file_is_refused_without_noise(suffix, capfd):
    with pytest.raises(InputError, match="cut off"):
        decode_image(compressed(suffix[1:], encoded(suffix, noise((48, 64, 3)))[:-900]))
    assert not capfd.readouterr().err


def test_a_claim_of_a_huge_size_is_refused_before_any_allocation():
    png = bytearray(encoded(".png", flat(0)))
    png[16:24] = struct.pack(">II", 15_000, 15_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    tracemalloc.start()
    try:
        for message in (
            compressed("png", bytes(png)),
            compressed("16UC1; compressedDepth rvl", DEPTH_HEADER + struct.pack("<III", 15_000, 15_000, 0)),
            SimpleNamespace(**{**vars(raw(flat(0), "bgr8")), "width": 20_000}),
        ):
            with pytest.raises(InputError, match="limit"):
                decode_depth(message)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


@given(st.lists(st.tuples(st.integers(0, 500), st.integers(0, 255)), min_size=1, max_size=4), st.integers(0, 40))
def test_damaged_bytes_give_an_image_or_our_error(changes, lost):
    depth = noise((5, 6), np.uint16)
    for decode, form, whole in (
        (decode_depth, "32FC1; compressedDepth rvl", DEPTH_HEADER + rvl(depth)),
        (decode_depth, "16UC1; compressedDepth", DEPTH_HEADER + encoded(".png", depth)),
        (decode_image, "bayer_grbg8; jpeg compressed", encoded(".jpg", noise((5, 6)))),
    ):
        data = bytearray(whole[: len(whole) - lost])
        for at, value in changes:
            data[at % len(data)] = value
        with contextlib.suppress(InputError):
            decoded = decode(compressed(form, bytes(data)))
            Frame(flat(0), 0.0, decoded) if decode is decode_depth else Frame(decoded[0], 0.0)


@given(st.sampled_from(list(ENCODINGS)), st.integers(0, 5), st.integers(0, 5), st.integers(0, 31))
def test_any_raw_layout_gives_an_image_of_its_size_or_our_error(encoding, width, height, step):
    fields = {"encoding": encoding, "width": width, "height": height, "step": step, "is_bigendian": 0}
    with contextlib.suppress(InputError):
        image, _ = decode_image(SimpleNamespace(**fields, data=bytes(step * height)))
        assert Frame(image, 0.0).image.shape[:2] == (height, width)


def test_a_raw_image_takes_k_and_d_and_a_rectified_one_p():
    terms = tuple(np.arange(1, 9) / 100)
    message = info(500, projected_fx=480, distortion=terms, model="rational_polynomial")
    assert decode_camera(message, rectified=False) == Camera(500, 500, 31.5, 23.5, terms)
    assert decode_camera(message, rectified=True) == Camera(480, 480, 31.5, 23.5)
    assert decode_camera(info(500, projected_fx=0), rectified=True).fx == 500


def test_intrinsics_follow_the_image_size_and_the_region_of_interest():
    assert decode_camera(info(500), rectified=False, width=128) == Camera(1000, 1000, 63.5, 47.5)
    assert decode_camera(info(500, roi=(10, 4, 32, 24)), rectified=False, width=32) == Camera(500, 500, 21.5, 19.5)


def test_an_uncalibrated_camera_is_unknown_and_a_nonsensical_one_an_error():
    assert decode_camera(info(0), rectified=False) is None
    assert decode_camera(info(0), rectified=True) is None
    with pytest.raises(InputError, match="finite"):
        decode_camera(info(float("nan")), rectified=True)
    with pytest.raises(InputError, match="equidistant"):
        decode_camera(info(distortion=(0.1, 0, 0, 0), model="equidistant"), rectified=False)


def test_bad_depth_costs_the_frame_only_its_depth():
    warnings = []
    matched = Matched(2.0, raw(flat(7), "rgb8"), raw(flat(7), "rgb8"), None)
    frame = decode_frame(matched, rectified=True, warn=warnings.append)
    assert (frame.stamp, frame.depth, frame.rgb) == (2.0, None, True)
    assert "not 3 of uint8" in warnings[0]


def test_topic_names_and_stamps_of_both_ros_versions():
    assert is_rectified("/kinect2/qhd/image_color_rect/compressed") and not is_rectified("/director/image_raw")
    for stamp in (SimpleNamespace(secs=3, nsecs=250_000_000), SimpleNamespace(sec=3, nanosec=250_000_000)):
        assert stamp_of(SimpleNamespace(header=SimpleNamespace(stamp=stamp))) == 3.25
