"""Pictures as a video file, timed by their stamps."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import numpy as np

TIME_BASE = Fraction(1, 1000)
NOMINAL_FPS = 30
LONGEST_GAP_S = 60
# Not every build of FFmpeg has x264.
CODEC, OPTIONS = (
    ("libx264", {"preset": "veryfast", "crf": "20", "bf": "0"})
    if "libx264" in av.codecs_available
    else ("mpeg4", {"b": "4M"})
)


class VideoWriter:
    """PyAV raises what the file system refuses as `OSError`."""

    def __init__(self, path: Path, width: int, height: int) -> None:
        self._container = av.open(str(path.absolute()), "w")  # an absolute path cannot be mistaken for a URL
        stream = self._container.add_stream(CODEC, NOMINAL_FPS, OPTIONS, width=width, height=height)
        self._stream = cast(av.VideoStream, stream)
        self._stream.codec_context.time_base = TIME_BASE
        self._container.start_encoding()
        self._shown, self._shift = -1, 0

    def write(self, time: float, image: np.ndarray) -> None:
        """BGR, at these seconds from the start. After a jump in time, the video just goes on."""
        ticks = round(time / TIME_BASE)
        if not 0 < ticks + self._shift - self._shown <= LONGEST_GAP_S / TIME_BASE:
            self._shift = self._shown + round(1 / (NOMINAL_FPS * TIME_BASE)) - ticks
        picture = av.VideoFrame.from_ndarray(image, "bgr24")
        picture.pts = self._shown = ticks + self._shift
        picture.time_base = TIME_BASE
        self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # without `close`, the file is given up
            self._container.close()
