"""The work on one recording: from its source, through the Analyzer, to a CSV."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from facs_au.cli.console import progress
from facs_au.cli.options import EXTRA_KINDS, RunOptions, refuse_overwriting
from facs_au.common.ahead import has_spare_core
from facs_au.common.overwriting import OPENFACE_TABLE, TABLE, refuse_other_kind
from facs_au.offline.analysis import FrameResult, Watch, begin, measure
from facs_au.output.columns import COLUMN_GROUPS
from facs_au.output.growing_file import GrowingFile
from facs_au.output.openface_table import OPENFACE_HEADER, in_openface_form
from facs_au.output.summary import RecordingSummary
from facs_au.output.table import header_with
from facs_au.sources import Unreadable, open_source

if TYPE_CHECKING:
    from facs_au.cli.extras import Extras


@dataclass
class Outcome:
    written_to: Path  # beside the output, if the run stopped early and there was an earlier one
    extras: list[Path] = field(default_factory=list)  # where the other outputs are, likewise
    frames: int = 0
    with_face: int = 0
    unreadable: int = 0
    bad_files: list[Path] = field(default_factory=list)  # the unreadable images of a folder
    stopped_by: BaseException | None = None  # None when the run is complete
    summary: RecordingSummary | None = None


def process_recording(location: str | Path, output: Path, options: RunOptions, *, in_batch: bool = False) -> Outcome:
    """Write the recording's CSV. in_batch: with a summary of the faces, and without a progress bar.

    A failure before the first row raises and leaves no file. After it, the outcome names the cause.
    """
    _check_outputs(location, output, options)
    source = open_source(location, options.source)
    threaded = not (in_batch or source.live) and has_spare_core()  # a batch keeps every core busy already
    source = source.read_ahead() if threaded else source
    with source, GrowingFile(output) as file, ExitStack() as stack:
        analyzer, readings = begin(location, source, options)
        outcome, extras = Outcome(file.written_to), None
        outcome.summary = RecordingSummary(stills=options.stills) if in_batch else None
        if any(options.extras) or options.aligned or options.show:
            from facs_au.cli.extras import Extras  # a plain run starts sooner without the monitor and the pictures

            extras = Extras(options, analyzer.settings.driver, stack, live=source.live)
        with _noting_failure(outcome):
            with_images = bool(options.extras.video or options.aligned or options.show)
            watch: Watch = iter if in_batch else partial(progress, total=source.count)
            frames = measure(
                location, analyzer, readings, options, with_images=with_images, threaded=threaded, watch=watch
            )
            with closing(frames):
                _write(frames, file, extras, outcome, options)
        if source.live and isinstance(outcome.stopped_by, KeyboardInterrupt):  # a camera has no other end
            outcome.stopped_by = None
        for ending in extras.endings if extras else ():
            with _noting_failure(outcome):
                ending()
        others = list(extras.files.values()) if extras else []
        with _noting_failure(outcome):
            for each in () if outcome.stopped_by else (*others, file):
                each.complete()
        return replace(outcome, written_to=file.written_to, extras=[each.written_to for each in others if each.is_kept])


def _check_outputs(location: str | Path, output: Path, options: RunOptions) -> None:
    options.extras.check(output, stills=options.stills)
    kinds = {path: EXTRA_KINDS[name] for name, path in options.extras._asdict().items() if path}
    for path, kind in {output: OPENFACE_TABLE if options.openface_csv else TABLE, **kinds}.items():
        refuse_overwriting(path, (location, options.source.depth, options.model, options.settings, options.neutral))
        refuse_other_kind(path, kind)


@contextmanager
def _noting_failure(outcome: Outcome) -> Iterator[None]:
    """Once there are rows to keep, the first failure goes into the outcome instead of being raised."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as cause:
        if not outcome.frames or isinstance(cause, BrokenPipeError):
            raise
        outcome.stopped_by = outcome.stopped_by or cause


def _write(
    frames: Iterable[FrameResult], file: GrowingFile, extras: "Extras | None", outcome: Outcome, options: RunOptions
) -> None:
    groups = [COLUMN_GROUPS[name] for name in options.columns]
    header = OPENFACE_HEADER if options.openface_csv else header_with(groups)
    for frame in frames:
        reading, rows = frame.reading, frame.rows(groups)
        file.write(header + (in_openface_form(rows) if options.openface_csv else rows))
        header = ""
        outcome.frames = frame.number
        outcome.with_face += bool(frame.faces)
        if isinstance(reading, Unreadable):
            outcome.unreadable += 1
            outcome.bad_files += [reading.file] if reading.file else []
        if outcome.summary:
            outcome.summary.add(reading.stamp, frame.faces)
        if extras:
            extras.add(frame)
