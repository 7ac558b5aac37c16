"""What `facs-au run` can write beside its CSV: the driver's events, the overlay as a video, and a plot."""

import io
from collections.abc import Sequence
from contextlib import ExitStack

from PIL import ExifTags, Image

from facs_au.analyzer import Face
from facs_au.cli.options import ExtraPaths
from facs_au.common.notices import log
from facs_au.common.overwriting import MAKER
from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.episodes import Kind
from facs_au.frame import Frame
from facs_au.output import events, overlay
from facs_au.output.growing_file import GrowingFile
from facs_au.output.plot import Plot
from facs_au.settings import DriverSettings
from facs_au.sources.source import Reading


class Extras:
    """Each file is opened at once, and kept as the CSV is when a run stops early. stack: closes them.

    endings: what finishes each output. They are apart, so that one that fails costs no other.
    """

    def __init__(self, paths: ExtraPaths, settings: DriverSettings, stack: ExitStack) -> None:
        self.files = {name: stack.enter_context(GrowingFile(path)) for name, path in paths._asdict().items() if path}
        self.endings = [self._end_events, self._end_plot]
        self._monitor = DriverMonitor(settings) if paths.events else None
        self._plot = Plot() if paths.plot else None
        self._plot_suffix = paths.plot.suffix.lower() if paths.plot else ""
        self._first_stamp: float | None = None
        self._video = None
        if paths.video:
            from facs_au.output.video import VideoWriter  # FFmpeg is slow to load

            self._video = stack.enter_context(VideoWriter(self.files["video"].written_to, paths.video))
            self.endings.append(self._video.close)

    def add(self, reading: Reading, faces: Sequence[Face]) -> None:
        header = events.HEADER if self._first_stamp is None else ""
        self._first_stamp = reading.stamp if self._first_stamp is None else self._first_stamp
        tracks, intensities, state = [face.track for face in faces], [face.intensities for face in faces], None
        if self._monitor:
            state = self._monitor.process(reading.stamp, tracks, intensities)
            self.files["events"].write(header + events.format_events(state.events, self._first_stamp))
            for event in state.events:
                if event.kind is Kind.DEGRADED and event.ongoing:  # the file has no column for the reason
                    log.warning("the driver monitor is degraded: %s", event.reason)
        if self._plot:
            self._plot.add(reading.stamp - self._first_stamp, intensities[0] if faces else None)
        if self._video:
            picture = overlay.draw_overlay(reading if isinstance(reading, Frame) else None, tracks, intensities, state)
            self._video.write(reading.stamp - self._first_stamp, picture)

    def _end_events(self) -> None:
        if self._monitor:
            self.files["events"].write(events.format_events(self._monitor.finish(), self._first_stamp or 0.0))

    def _end_plot(self) -> None:
        if self._plot:
            encoded, tags = io.BytesIO(), Image.Exif()
            tags[ExifTags.Base.Software] = MAKER
            form = Image.registered_extensions()[self._plot_suffix]
            Image.fromarray(self._plot.draw()[..., ::-1]).save(encoded, form, exif=tags, quality=95, lossless=True)
            self.files["plot"].write(encoded.getvalue())
