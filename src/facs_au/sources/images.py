"""An image or a folder of images, with depth images of the same names."""

from pathlib import Path

from natsort import natsorted

from facs_au.errors import InputError
from facs_au.frame import Camera, Frame
from facs_au.sources.image_file import as_depth, as_image, read_file
from facs_au.sources.kinds import is_image
from facs_au.sources.source import Readings, Source, Unreadable, log

_DEPTH_SUFFIXES = (".png", ".pgm", ".tif", ".tiff")  # those that hold 16 bits


def open_images(path: Path, camera: Camera | None, depth: Path | None, fps: float) -> Source:
    images = _list_images(path) if path.is_dir() else [path]
    if not images:
        raise InputError(f"there are no images in {path}")
    depths = {}
    if depth:
        depths = {path.stem: depth} if path.is_file() and depth.is_file() else depth_files(depth)
    paired = [image for image in images if image.stem in depths]
    if depth and not paired:
        raise InputError(f"no depth image in {depth} has the name of an input image, such as {images[0].stem}.png")
    if paired and depths[paired[0].stem].samefile(paired[0]):
        raise InputError(f"--depth {depth} is the input itself")
    if depth and len(paired) < len(images):
        log.warning("%d of %d images have no depth image in %s", len(images) - len(paired), len(images), depth)

    def readings() -> Readings:
        for index, image in enumerate(images):
            try:
                yield read_frame(image, index / fps, camera, depths.get(image.stem))
            except InputError as error:
                yield Unreadable(index / fps, str(error))

    return Source(readings(), len(images))


def read_frame(image: Path, stamp: float, camera: Camera | None, depth: Path | None) -> Frame:
    """The frame of an image file. A bad depth file is left out, with a warning."""
    pixels = read_file(image, as_image)
    try:
        return Frame(pixels, stamp, read_file(depth, as_depth) if depth else None, camera)
    except InputError as error:
        log.warning("going on without depth: %s", error)
        return Frame(pixels, stamp, None, camera)


def depth_files(folder: Path) -> dict[str, Path]:
    """A folder's depth images by name without suffix."""
    return {path.stem: path for path in _list_images(folder) if path.suffix.lower() in _DEPTH_SUFFIXES}


def _list_images(folder: Path) -> list[Path]:
    try:
        paths = [path for path in folder.iterdir() if is_image(path) and path.name[0] != "." and not path.is_dir()]
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    # The first sort settles names that the second holds equal, such as 01 and 1.
    return natsorted(sorted(paths), key=lambda path: path.stem.casefold())
