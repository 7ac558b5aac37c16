import struct

import numpy as np
import pytest
from PIL import Image
from pillow_heif import register_heif_opener
from sources.recordings import cut, encoded, flat, noise, save

from facs_au.errors import InputError
from facs_au.sources import SourceOptions, Unreadable, open_source
from facs_au.sources.image_file import MAX_FILE_BYTES


def test_a_folder_is_read_in_natural_order_without_its_stray_files(tmp_path, caplog):
    for value, name in enumerate(["frame1.png", "Frame2.PNG", "frame10.bmp", "später 1.tif"]):
        save(tmp_path / name, flat(value))
    for stray in ("notes.txt", "Thumbs.db", "._frame1.png", "metadata.yaml"):
        (tmp_path / stray).write_text("stray")
    (tmp_path / "more.png").mkdir()
    with open_source(tmp_path, SourceOptions(fps=10)) as source:
        found = [(frame.image[0, 0, 0], frame.stamp) for frame in source.readings]
    assert found == [(0, 0), (1, 0.1), (2, 0.2), (3, 0.3)]
    assert "passed over 4" in caplog.text and "Thumbs.db, metadata.yaml, more.png, notes.txt" in caplog.text


def test_depth_is_paired_by_name_and_may_be_missing_or_bad(tmp_path, caplog):
    for name in "abc":
        save(tmp_path / "rgb" / f"{name}.1.jpg", flat(0))
    save(tmp_path / "depth" / "b.1.png", flat(700, (48, 64), np.uint16))
    save(tmp_path / "depth" / "c.1.png", flat(70))
    a, b, c = open_source(tmp_path / "rgb", SourceOptions(depth=tmp_path / "depth"))
    assert a.depth is None and (b.depth == 700).all() and c.depth is None
    assert "1 of 3 images have no depth" in caplog.text and "c.1.png: depth is one channel" in caplog.text
    for depth in (tmp_path / "depth", tmp_path / "depth" / "b.1.png"):
        (single,) = open_source(tmp_path / "rgb" / "b.1.jpg", SourceOptions(depth=depth))
        assert (single.depth == 700).all()


def test_depth_that_fits_no_image_is_refused(tmp_path):
    rgb, depth = save(tmp_path / "rgb" / "a.png", flat(0)).parent, save(tmp_path / "depth" / "b.png", flat(0)).parent
    for folder, cause in ((depth, "no depth image in"), (rgb, "the input itself"), (tmp_path / "typo", "cannot read")):
        with pytest.raises(InputError, match=cause):
            open_source(rgb, SourceOptions(depth=folder))


def test_grey_infrared_alpha_and_deep_colour(tmp_path):
    colour, infrared = noise((6, 8, 4)), noise((6, 8), np.uint16)
    for pixels, expected in (
        (colour[..., 0], colour[..., 0]),
        (infrared, infrared),
        (colour, colour[..., :3]),
        (colour[..., :3] * np.uint16(257), colour[..., :3]),
    ):
        (frame,) = open_source(save(tmp_path / "写真 é.png", pixels))
        np.testing.assert_array_equal(frame.image, expected, strict=True)


def test_a_photo_is_turned_as_its_exif_tag_says(tmp_path):
    image = flat(0)
    image[:16, :16] = 255
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, 6, 0)  # 6: turn clockwise to view
    jpeg = encoded(".jpg", image)
    (tmp_path / "photo.jpg").write_bytes(jpeg[:2] + struct.pack(">HH", 0xFFE1, len(exif) + 2) + exif + jpeg[2:])
    (frame,) = open_source(tmp_path / "photo.jpg")
    np.testing.assert_array_equal(frame.image > 128, np.rot90(image, -1) > 128)


@pytest.mark.parametrize("suffix", [".avif", ".bmp", ".jp2", ".jpg", ".png", ".ppm", ".tiff", ".webp"])
def test_each_image_format_opens(tmp_path, suffix):
    (frame,) = open_source(save(tmp_path / f"image{suffix}", flat(100)))
    np.testing.assert_allclose(frame.image, flat(100), atol=2)


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with open_source(tmp_path) as source:
        (reading,) = source.readings
    assert isinstance(reading, Unreadable) and "limit of 512 MB" in reading.reason


# How the stored pixels come from the upright ones, for each of EXIF's orientations.
STORED = {
    2: np.fliplr,
    3: lambda image: np.rot90(image, 2),
    4: np.flipud,
    5: lambda image: image.swapaxes(0, 1),
    6: np.rot90,
    7: lambda image: np.rot90(image, 2).swapaxes(0, 1),
    8: lambda image: np.rot90(image, -1),
}


@pytest.mark.parametrize("suffix", [".avif", ".heic", ".jpg", ".png", ".tiff", ".webp"])
def test_every_orientation_of_every_format_comes_out_upright(tmp_path, suffix):
    register_heif_opener()
    upright, exif = flat(0), Image.Exif()
    upright[:16, :32] = 255
    for exif[0x112], store in STORED.items():
        Image.fromarray(store(upright)).save(tmp_path / f"photo{suffix}", exif=exif.tobytes())
        (frame,) = open_source(tmp_path / f"photo{suffix}")
        np.testing.assert_array_equal(frame.image > 128, upright > 128)


@pytest.mark.parametrize("name", ["IMG_1.HEIC", "renamed.jpg", "download"])
def test_a_phones_tiles_are_put_together_whatever_the_name(tmp_path, name):
    register_heif_opener()
    image = np.kron(noise((2, 3, 3)), np.ones((64, 64, 1), np.uint8))
    Image.fromarray(image).save(tmp_path / name, "HEIF", tile_size=64, quality=95)
    assert b"grid" in (tmp_path / name).read_bytes()
    (frame,) = open_source(tmp_path / name)
    assert np.abs(frame.image[..., ::-1] - image.astype(int)).mean() < 3


def animation(path, pages, **options):
    first, *others = map(Image.fromarray, pages)
    first.save(path, save_all=True, append_images=others, **options)
    return path


@pytest.mark.parametrize("suffix", [".avif", ".gif", ".png", ".tif", ".webp"])
def test_every_frame_of_an_animation_is_read_at_its_time(tmp_path, suffix):
    colours = [(200, 0, 0), (0, 200, 0), (0, 0, 200)]
    frames = list(open_source(animation(tmp_path / f"a{suffix}", map(flat, colours), duration=[100, 300, 50])))
    np.testing.assert_allclose([frame.image[9, 9, ::-1] for frame in frames], colours, atol=5)
    stamps = [0, 1 / 30, 2 / 30] if suffix == ".tif" else [0, 0.1, 0.4]
    assert [frame.stamp for frame in frames] == pytest.approx(stamps)
    save(tmp_path / "b.png", flat(0))
    assert [frame.stamp for frame in open_source(tmp_path, SourceOptions(fps=1))] == [0, 1, 2, 3]


def test_a_jpegs_preview_is_no_frame(tmp_path):
    assert len(list(open_source(animation(tmp_path / "phone.jpg", [flat(0), flat(9)], format="MPO")))) == 1


def test_pages_of_infrared_pair_with_pages_of_depth(tmp_path, caplog):
    pages = [noise((6, 8), np.uint16, seed) for seed in range(5)]
    options = SourceOptions(depth=animation(tmp_path / "depth.tif", pages[3:]))
    frames = list(open_source(animation(tmp_path / "ir.tif", pages[:3]), options))
    np.testing.assert_array_equal([frame.image for frame in frames] + [frame.depth for frame in frames[:2]], pages)
    assert frames[2].depth is None and "fewer pages" in caplog.text


@pytest.mark.parametrize("suffix", [".gif", ".png", ".tif"])
def test_a_cut_off_animation_gives_what_it_has_and_then_says_so(tmp_path, suffix):
    path, frames = animation(tmp_path / f"a{suffix}", [noise((48, 64, 3), seed=seed) for seed in range(4)]), []
    with pytest.raises(InputError, match="cut off"):
        frames.extend(open_source(cut(path, 0.6)))
    assert len(frames) == 2
