"""Hands an input to its reader. Each reader is imported when it is needed, since their libraries are slow to load."""

from dataclasses import dataclass, field
from pathlib import Path

from facs_au.errors import InputError
from facs_au.frame import Camera
from facs_au.sources.kinds import InputKind, kind_of
from facs_au.sources.presets import Topics
from facs_au.sources.source import Source, log

FOLDER_FPS = 30.0


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    """What an input does not say about itself."""

    camera: Camera | None = None  # in a bag, it replaces camera_info
    depth: Path | None = None  # for images: the folder of their depth images, or one image's depth file
    fps: float | None = None  # for a folder
    preset: str | None = None  # for a bag
    topics: Topics = field(default_factory=Topics)  # for a bag; they win over the preset's, and "none" turns one off


def open_source(location: str | int | Path, options: SourceOptions | None = None) -> Source:
    """Open a video, an image, a folder of images, a ROS 1 or ROS 2 bag, an OpenFace CSV, or a camera by its number."""
    options = options or SourceOptions()
    if location == "":
        raise InputError("the input's name is empty")
    path = Path(str(location))
    kind = kind_of(path)
    _check_options(path, kind, options)
    if kind is InputKind.CAMERA:
        from facs_au.sources.capture import open_camera

        return open_camera(int(path.name), options.camera)
    if kind is InputKind.VIDEO:
        from facs_au.sources.video import open_video

        return open_video(path, options.camera)
    if kind is InputKind.OPENFACE:
        from facs_au.sources.openface import open_openface

        return open_openface(path)
    if kind is InputKind.BAG:
        from facs_au.sources.bag import open_bag

        return open_bag(path, options.camera, options.preset, options.topics)
    from facs_au.sources.images import open_images

    return open_images(path, options.camera, options.depth, options.fps or FOLDER_FPS)


def _check_options(path: Path, kind: InputKind, options: SourceOptions) -> None:
    if options.depth and kind not in (InputKind.FOLDER, InputKind.IMAGE):
        raise InputError(f"--depth goes with an image or a folder of images, and {path} is a {kind.value}")
    if (options.preset or any(options.topics)) and kind is not InputKind.BAG:
        raise InputError(f"--camera and the topic options go with a bag, and {path} is not one")
    if options.camera and kind is InputKind.OPENFACE:
        raise InputError(f"--intrinsics goes with images, and {path} has millimetres already; give OpenFace -fx -fy")
    if options.fps and kind not in (InputKind.FOLDER, InputKind.IMAGE):
        log.warning("--fps is not used: a %s has its own times", kind.value)
