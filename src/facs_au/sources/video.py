"""A video file, shown the way a player shows it and timed by its own stamps."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import VideoReformatter

from facs_au.errors import InputError
from facs_au.frame import MAX_IMAGE_PIXELS, Camera, Frame, check_image_size
from facs_au.sources.source import Readings, Source, Unreadable

_STATES_ITS_LENGTH = ("mov", "matroska", "flv", "mxf")  # for most other formats, FFmpeg estimates it
_LENGTH_SLACK_S = 0.2
_SIZE_LIMIT = {"max_pixels": str(MAX_IMAGE_PIXELS)}
_TS_PACKET_BYTES = (188, 192, 204)
# Before release 19, PyAV refuses tags that are not UTF-8 unless it is told otherwise, and options can crash it on FLV.
_OPENING: dict[str, Any] = {"options": _SIZE_LIMIT}
if int(av.__version__.partition(".")[0]) < 19:
    _OPENING = {"metadata_errors": "ignore"}


def open_video(path: Path, camera: Camera | None) -> Source:
    not_a_video = f"{path} is not a video, image or bag, or is damaged or cut off before its index"
    try:
        # An absolute path cannot be mistaken for a URL.
        container = av.open(str(path.absolute()), **_OPENING)
    except (av.FFmpegError, OSError) as error:
        raise InputError(not_a_video) from error
    try:
        stream = container.streams.best("video")
        # FFmpeg offers to play a text file as a video of a terminal.
        if not isinstance(stream, av.VideoStream) or not stream.codec_context or container.format.name == "tty":
            raise InputError(not_a_video)
        stream.codec_context.options.update(_SIZE_LIMIT)
    except InputError:
        container.close()
        raise
    return Source(_readings(path, container, stream, camera), stream.frames or None, release=container.close)


def _readings(path: Path, container: InputContainer, stream: av.VideoStream, camera: Camera | None) -> Readings:
    reformatter = VideoReformatter()
    interval = 1 / float(stream.guessed_rate or 30)
    aspect = float(stream.sample_aspect_ratio or 1)
    start, stamp = None, -interval
    for picture in _pictures(path, container, stream):
        time = None if isinstance(picture, av.FFmpegError) else picture.time
        if start is None and time is not None:
            start = time - (stamp + interval)
        stamp = stamp + interval if time is None or start is None else time - start
        if isinstance(picture, av.FFmpegError):
            yield Unreadable(stamp, f"{path}: a frame is damaged, or past the limit of {MAX_IMAGE_PIXELS} pixels")
        else:
            yield Frame(_upright(picture, reformatter, aspect), stamp, camera=camera)


def _pictures(
    path: Path, container: InputContainer, stream: av.VideoStream
) -> Iterator[av.VideoFrame | av.FFmpegError]:
    """Each decoded picture, or the error in its place. Raises at the end if the file is shorter than it says."""
    end_s, cut = 0.0, False
    try:
        for packet in container.demux():
            if packet.size:
                cut = packet.is_corrupt
                ticks = packet.dts if packet.pts is None else packet.pts
                end_s = max(end_s, ((ticks or 0) + (packet.duration or 0)) * float(packet.time_base or 0))
            if packet.stream is stream:
                try:
                    yield from stream.decode(packet)
                except av.FFmpegError as error:
                    yield error
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"{path} cannot be read past {end_s:.2f} s: {error.strerror}") from error
    slack_s = max(_LENGTH_SLACK_S, 1.5 / float(stream.guessed_rate or 30))
    cut |= container.format.name == "mpegts" and all(path.stat().st_size % size for size in _TS_PACKET_BYTES)
    if cut or end_s < _stated_length_s(container, stream) - slack_s:
        raise InputError(f"{path} is cut off at {end_s:.2f} s")


def _stated_length_s(container: InputContainer, stream: av.VideoStream) -> float:
    name = container.format.name.partition(",")[0]
    if name == "avi":  # FFmpeg shortens the duration of a cut file, but not its frame count
        return stream.frames * float(stream.time_base or 0)
    return (container.duration or 0) / av.time_base if name in _STATES_ITS_LENGTH else 0.0


def _upright(picture: av.VideoFrame, reformatter: VideoReformatter, aspect: float) -> np.ndarray:
    width = round(picture.width * aspect)  # square pixels
    check_image_size(width, picture.height)
    layout = "bgr24"
    if picture.format.name.startswith("gray"):
        layout = "gray" if picture.format.name == "gray" else "gray16le"
    image = reformatter.reformat(picture, width=width, format=layout).to_ndarray()
    # Unlike `picture.side_data`, this makes no reference cycle, which would keep each picture in memory for long.
    matrix = SideDataContainer(picture).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    return image if matrix is None else _displayed(image, np.frombuffer(bytes(matrix), np.int32))


def _displayed(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Turned and mirrored as a display matrix says, to the nearest quarter turn: (x, y) goes to (ax + cy, bx + dy)."""
    a, b, _, c, d = matrix[:5].tolist()
    if abs(b) > abs(a):
        image, a, d = cv2.transpose(image), c, b
    return image if a >= 0 and d >= 0 else cv2.flip(image, 0 if a >= 0 else 1 if d >= 0 else -1)
