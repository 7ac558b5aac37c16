"""What `facs-au run` can write beside its CSV: the driver's events, the overlay, a plot and the aligned faces."""

import io
import math
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from PIL import ExifTags, Image

from facs_au.cli.options import RunOptions
from facs_au.common.notices import log
from facs_au.common.overwriting import MAKER
from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.episodes import Event, Kind
from facs_au.frame import Frame
from facs_au.offline.analysis import FrameResult
from facs_au.output import events, overlay
from facs_au.output.aligned import AlignedFolder
from facs_au.output.growing_file import GrowingFile
from facs_au.output.plot import Plot
from facs_au.output.window import Window
from facs_au.settings import DriverSettings

LONGEST_PAUSE_S = 1.0


class Extras:
    """Each file is opened at once, and kept as the CSV is when a run stops early. stack: closes them.

    endings: what finishes each output. They are apart, so that one that fails costs no other.
    """

    def __init__(self, options: RunOptions, settings: DriverSettings, stack: ExitStack, *, live: bool) -> None:
        paths, self._name_expressions = options.extras, "expression" in options.columns
        self._window = stack.enter_context(closing(Window("facs_au", "--show"))) if options.show else None
        self._aligned = AlignedFolder(options.aligned) if options.aligned else None
        self._paced, self._shown = not live, (math.inf, 0.0)  # the last picture's stamp, and when it was due
        self.files = {name: stack.enter_context(GrowingFile(path)) for name, path in paths._asdict().items() if path}
        self.endings = [self._end_events, self._end_plot]
        self._monitor = DriverMonitor(settings) if paths.events or (paths.plot and not options.stills) else None
        self._plot = Plot(with_driver=self._monitor is not None) if paths.plot else None
        self._plot_path, self._first_stamp = Path(paths.plot or ""), 0.0
        self._video = None
        if paths.video:
            from facs_au.output.video import VideoWriter  # FFmpeg is slow to load

            self._video = stack.enter_context(VideoWriter(self.files["video"].written_to, paths.video))
            self.endings.append(self._video.close)

    def add(self, measured: FrameResult) -> None:
        reading, faces = measured.reading, measured.faces
        if measured.number == 1:
            self._first_stamp = reading.stamp
            if "events" in self.files:
                self.files["events"].write(events.HEADER)
        tracks, intensities, state = [face.track for face in faces], [face.intensities for face in faces], None
        if self._monitor:
            state = self._monitor.process(reading.stamp, tracks, intensities)
            self._report(state.events)
        perclos, state = state.perclos if state else math.nan, state if "events" in self.files else None
        if self._plot:
            chosen = next((face for face in intensities if state is None or face.id == state.face_id), None)
            self._plot.add(measured.timestamp, chosen, perclos)
        frame = reading if isinstance(reading, Frame) else None
        if self._aligned and frame:
            self._aligned.add(measured.number, frame, tracks)
        if self._video or self._window:
            picture = overlay.draw_overlay(frame, tracks, intensities, state, expressions=self._name_expressions)
            if self._video:
                self._video.write(measured.timestamp, picture)
            if self._window:
                self._wait_for(reading.stamp)
                if not self._window.show(picture):
                    raise KeyboardInterrupt

    def _wait_for(self, stamp: float) -> None:
        """A recording is shown at its own pace, and a camera's picture at once."""
        before, due = self._shown
        now = time.monotonic()
        due = max(due + min(max(stamp - before, 0), LONGEST_PAUSE_S), now) if self._paced else now
        time.sleep(due - now)
        self._shown = stamp, due

    def _report(self, happened: Sequence[Event]) -> None:
        for event in happened:
            if self._plot and not event.ongoing:
                self._plot.mark(event.kind, event.start - self._first_stamp, event.duration)
            if event.kind is Kind.DEGRADED and event.ongoing and "events" in self.files:
                log.warning("the driver monitor is degraded: %s", event.reason)
        if "events" in self.files:
            self.files["events"].write(events.format_events(happened, self._first_stamp))

    def _end_events(self) -> None:
        if self._monitor:
            self._report(self._monitor.finish())

    def _end_plot(self) -> None:
        if self._plot:
            encoded, tags = io.BytesIO(), Image.Exif()
            tags[ExifTags.Base.Software] = MAKER
            form = Image.registered_extensions()[self._plot_path.suffix.lower()]
            Image.fromarray(self._plot.draw()[..., ::-1]).save(encoded, form, exif=tags, quality=95, lossless=True)
            self.files["plot"].write(encoded.getvalue())
