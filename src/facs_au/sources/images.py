"""An image or a folder of images, with depth images of the same names."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from natsort import natsorted

from facs_au.common.notices import listing
from facs_au.errors import InputError, trying_to
from facs_au.frame import Camera, Frame
from facs_au.sources.image_file import as_depth, as_image, read_file
from facs_au.sources.kinds import is_image
from facs_au.sources.source import Readings, Source, Unreadable, log

_DEPTH_SUFFIXES = (".png", ".pgm", ".tif", ".tiff")  # those that hold 16 bits


def open_images(path: Path, camera: Camera | None, depth: Path | None, fps: float) -> Source:
    images = _list_images(path, depth) if path.is_dir() else [path]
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
    if path.is_file():
        return Source(_of_file(path, camera, depths.get(path.stem), fps))

    def readings() -> Readings:
        stamps = (index / fps for index in count())
        for image in images:
            try:
                for frame, _ in _frames(image, camera, depths.get(image.stem)):
                    yield replace(frame, stamp=next(stamps))
            except InputError as error:
                yield Unreadable(next(stamps), str(error), Path(image.name))

    return Source(readings(), len(images))


def read_frame(image: Path, stamp: float, camera: Camera | None, depth: Path | None) -> Frame:
    """The first frame of an image file."""
    return replace(next(_frames(image, camera, depth))[0], stamp=stamp)


def _of_file(image: Path, camera: Camera | None, depth: Path | None, fps: float) -> Readings:
    """An animation has its own times, and pages follow each other at `fps`."""
    stamp = 0.0
    try:
        for frame, seconds in _frames(image, camera, depth):
            yield replace(frame, stamp=stamp)
            stamp += seconds or 1 / fps
    except InputError as error:
        if stamp:
            raise
        yield Unreadable(stamp, str(error))


def _frames(image: Path, camera: Camera | None, depth: Path | None) -> Iterator[tuple[Frame, float]]:
    """Each picture with its page of the depth file, and its `Picture.seconds`. Bad depth is left out."""
    depths = read_file(depth, as_depth) if depth else None
    for pixels, seconds in read_file(image, as_image):
        try:
            page = next(depths, None) if depths else None
            if depths and not page:
                raise InputError(f"{depth} has fewer pages than {image}")
        except InputError as error:
            log.warning("going on without depth: %s", error)
            depths = page = None
        yield Frame(pixels, 0.0, page.pixels if page else None, camera), seconds


def depth_files(folder: Path) -> dict[str, Path]:
    """A folder's depth images by name without suffix."""
    return {path.stem: path for path in _contents(folder) if path.suffix.lower() in _DEPTH_SUFFIXES}


def _list_images(folder: Path, depth: Path | None) -> list[Path]:
    contents = _contents(folder)
    images = [path for path in contents if is_image(path) and not path.is_dir()]
    others = set(contents).difference(images, [depth])
    if images and others:
        names = listing(Path(path.name) for path in sorted(others))
        log.warning("passed over %d in %s, as no image: %s", len(others), folder, names)
    return images


def _contents(folder: Path) -> list[Path]:
    with trying_to(f"read the folder {folder}"):
        paths = [path for path in folder.iterdir() if path.name[0] != "."]
    # The first sort settles names that the second holds equal, such as 01 and 1.
    return natsorted(sorted(paths), key=lambda path: path.stem.casefold())
