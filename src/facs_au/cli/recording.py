"""The work on one recording: from its source, through the Analyzer, to a CSV."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from facs_au.analyzer import Analyzer
from facs_au.cli.console import progress
from facs_au.cli.options import EXTRA_KINDS, RunOptions, refuse_overwriting
from facs_au.common.notices import log
from facs_au.common.overwriting import OPENFACE_TABLE, TABLE, refuse_other_kind
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.model import OPENFACE
from facs_au.output.growing_file import GrowingFile
from facs_au.output.openface_table import OPENFACE_HEADER, in_openface_form
from facs_au.output.table import HEADER, format_rows
from facs_au.sources import Source, SourceOptions, Unreadable, open_source
from facs_au.sources.kinds import is_image
from facs_au.sources.source import Reading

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


def process_recording(location: str | Path, output: Path, options: RunOptions, *, show: bool = False) -> Outcome:
    """Write the recording's CSV, with a progress bar if `show`.

    A failure before the first row raises and leaves no file. After it, the outcome names the cause.
    """
    _check_outputs(location, output, options)
    with open_source(location, options.source) as source, GrowingFile(output) as file, ExitStack() as stack:
        analyzer, readings = begin(location, source, options)
        outcome, extras = Outcome(file.written_to), None
        if any(options.extras):
            from facs_au.cli.extras import Extras  # a plain run starts sooner without the monitor and the pictures

            extras = Extras(options.extras, analyzer.settings.driver, stack)
        with _noting_failure(outcome):
            _write(progress(readings, source.count) if show else readings, analyzer, file, extras, outcome, options)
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


def begin(location: str | Path, source: Source, options: RunOptions) -> tuple[Analyzer, Iterator[Reading]]:
    """The Analyzer for an open recording, and all its readings."""
    leading = _up_to_first_frame(source.readings, location)
    if isinstance(leading[-1], Frame) and leading[-1].faces is not None:
        options = replace(options, model=options.model or OPENFACE)
    return _analyzer(Path(location), options, leading[-1]), chain(leading, source.readings)


def _write(
    readings: Iterable[Reading],
    analyzer: Analyzer,
    file: GrowingFile,
    extras: "Extras | None",
    outcome: Outcome,
    options: RunOptions,
) -> None:
    start, header = 0.0, OPENFACE_HEADER if options.openface_csv else HEADER
    for number, reading in enumerate(readings, 1):
        if number == 1:
            start = reading.stamp
        if isinstance(reading, Unreadable):
            log.warning("frame %d is skipped: %s", number, reading.reason)
            outcome.unreadable += 1
            outcome.bad_files += [reading.file] if reading.file else []
            faces = []
        else:
            faces = analyzer.process_frame(reading)
        rows = format_rows(number, reading.stamp - start, reading.stamp, faces, readable=isinstance(reading, Frame))
        file.write(header + (in_openface_form(rows) if options.openface_csv else rows))
        header = ""
        outcome.frames = number
        outcome.with_face += bool(faces)
        if extras:
            extras.add(reading, faces)


def _up_to_first_frame(readings: Iterator[Reading], location: str | Path) -> list[Reading]:
    """Read ahead, so that an input of which nothing can be read is an error and not a table of empty rows."""
    unreadable: list[Unreadable] = []
    for reading in readings:
        if isinstance(reading, Frame):
            return [*unreadable, reading]
        unreadable.append(reading)
    raise InputError(unreadable[0].reason if unreadable else f"there are no frames in {location}")


def _analyzer(location: Path, options: RunOptions, first: Reading) -> Analyzer:
    neutral = options.neutral
    if neutral is None or not is_image(neutral):
        return Analyzer(options.model, options.settings, neutral=neutral, stills=options.stills)
    frame = _neutral_frame(neutral, location, options.source, first)
    analyzer = Analyzer(options.model, options.settings, stills=options.stills)
    try:
        analyzer.calibrate(frame)
    except InputError as error:
        raise InputError(f"--neutral {neutral}: {error}") from error
    return analyzer


def _neutral_frame(image: Path, location: Path, options: SourceOptions, first: Reading) -> Frame:
    from facs_au.sources.images import depth_files, read_frame

    depth = None
    if options.depth and location.is_dir() and image.is_file() and image.parent.samefile(location):
        depth = depth_files(options.depth).get(image.stem)
    frame = read_frame(image, 0.0, options.camera, depth)
    if isinstance(first, Frame) and first.image.shape[:2] == frame.image.shape[:2]:
        return replace(frame, camera=first.camera)  # a bag brings its own
    return frame
