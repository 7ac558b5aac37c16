"""Pictures as a video file, timed by their stamps."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np

from facs_au.common.overwriting import MAKER
from facs_au.errors import trying_to

TIME_BASE = Fraction(1, 1000)
NOMINAL_FPS = 30
LONGEST_GAP_S = 60
_CODECS = {"libx264": {"preset": "veryfast", "crf": "20", "bf": "0"}, "mpeg4": {"b": "4M"}}
CODEC = next(name for name in _CODECS if name in av.codecs_available)  # not every build of FFmpeg has x264
# Written in fragments, which are joined at the end: a video that is cut short by a full disk or a crash still plays.
_FRAGMENTS = {"movflags": "hybrid_fragmented", "frag_duration": "1000000"}
_FORMATS = {".mp4": ("mp4", _FRAGMENTS), ".mov": ("mov", _FRAGMENTS), ".mkv": ("matroska", {})}


class VideoWriter:
    """The file is begun with the first picture. name: gives the format and stands in errors, if it is not `path`."""

    def __init__(self, path: Path, name: Path | None = None) -> None:
        self._name = name or path
        form, options = _FORMATS[self._name.suffix.lower()]
        # An absolute path cannot be mistaken for a URL.
        self._container = av.open(str(path.absolute()), "w", form, container_options=dict(options))
        self._container.metadata["comment"] = MAKER
        self._stream = cast(av.VideoStream, self._container.add_stream(CODEC, NOMINAL_FPS, _CODECS[CODEC]))
        self._stream.codec_context.time_base = TIME_BASE
        self._shown, self._shift = -1, 0

    def write(self, time: float, image: np.ndarray) -> None:
        """BGR, at these seconds from the start. After a jump in time, the video just goes on."""
        if self._shown < 0:
            self._stream.codec_context.height, self._stream.codec_context.width = image.shape[:2]
        ticks = round(time / TIME_BASE)
        if not 0 < ticks + self._shift - self._shown <= LONGEST_GAP_S / TIME_BASE:
            self._shift = self._shown + round(1 / (NOMINAL_FPS * TIME_BASE)) - ticks
        picture = av.VideoFrame.from_ndarray(image, "bgr24")
        picture.pts = self._shown = ticks + self._shift
        picture.time_base = TIME_BASE
        with trying_to(f"write {self._name}"):
            self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        with trying_to(f"write {self._name}"):
            self._container.mux(self._stream.encode(None))
            self._container.close()

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(av.FFmpegError):  # without `close`, the file is given up
            self._container.close()
