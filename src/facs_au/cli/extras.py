"""What `facs-au run` can write beside its CSV: the driver's events, the overlay as a video, and a plot."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2

from facs_au.analyzer import Face
from facs_au.cli.options import ExtraPaths
from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.episodes import Kind
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.output import events, overlay
from facs_au.output.growing_file import GrowingFile
from facs_au.output.plot import Plot
from facs_au.settings import DriverSettings
from facs_au.sources.source import Reading, log

PIECE_BYTES = 1 << 20


class Extras:
    """Each file is opened at once, and kept as the CSV is when a run stops early. stack: closes them."""

    def __init__(self, paths: ExtraPaths, settings: DriverSettings, stack: ExitStack) -> None:
        self._files = {name: stack.enter_context(GrowingFile(path)) for name, path in paths._asdict().items() if path}
        self._monitor = DriverMonitor(settings) if paths.events else None
        self._plot = Plot() if paths.plot else None
        self._plot_suffix = paths.plot.suffix if paths.plot else ""
        self._first_stamp: float | None = None
        self._video = None
        if paths.video:
            from facs_au.output.video import VideoWriter  # FFmpeg is slow to load

            with _encoding():
                # A video's index is filled in last, so it cannot grow in place.
                self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()), "overlay" + paths.video.suffix)
                self._video = stack.enter_context(VideoWriter(self._scratch, overlay.WIDTH, overlay.HEIGHT))

    def add(self, reading: Reading, faces: Sequence[Face]) -> None:
        header = events.HEADER if self._first_stamp is None else ""
        self._first_stamp = reading.stamp if self._first_stamp is None else self._first_stamp
        tracks, intensities, state = [face.track for face in faces], [face.intensities for face in faces], None
        if self._monitor:
            state = self._monitor.process(reading.stamp, tracks, intensities)
            self._files["events"].write(header + events.format_events(state.events, self._first_stamp))
            for event in state.events:
                if event.kind is Kind.DEGRADED and event.ongoing:  # the file has no column for the reason
                    log.warning("the driver monitor is degraded: %s", event.reason)
        if self._plot:
            self._plot.add(reading.stamp - self._first_stamp, intensities[0] if faces else None)
        if self._video:
            picture = overlay.draw_overlay(reading if isinstance(reading, Frame) else None, tracks, intensities, state)
            with _encoding():
                self._video.write(reading.stamp - self._first_stamp, picture)

    def finish(self, *, complete: bool) -> None:
        if self._monitor:
            self._files["events"].write(events.format_events(self._monitor.finish(), self._first_stamp or 0.0))
        if self._plot:
            self._files["plot"].write(cv2.imencode(self._plot_suffix, self._plot.draw())[1].tobytes())
        if self._video:
            with _encoding():
                self._video.close()
            with self._scratch.open("rb") as video:
                while piece := video.read(PIECE_BYTES):
                    self._files["video"].write(piece)
        if complete:
            for file in self._files.values():
                file.complete()


@contextmanager
def _encoding() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write the video in {tempfile.gettempdir()}: {error.strerror}") from error
