"""An open recording through the Analyzer, frame by frame."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from facs_au.analyzer import Analyzer, Face
from facs_au.common.ahead import ahead
from facs_au.common.notices import log
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.landmarks.finder import FaceFinder
from facs_au.model import OPENFACE
from facs_au.offline.two_pass import Tracked, after_survey
from facs_au.output.columns import ColumnGroup
from facs_au.output.table import format_rows
from facs_au.sources import Source, SourceOptions, Unreadable, open_source
from facs_au.sources.kinds import is_image
from facs_au.sources.source import Reading

Watch = Callable[[Iterable[Tracked]], Iterable[Tracked]]


@dataclass(frozen=True, kw_only=True)
class AnalysisOptions:
    source: SourceOptions = field(default_factory=SourceOptions)
    model: str | Path | None = None
    settings: str | Path | Mapping[str, Any] | None = None
    neutral: Path | None = None  # an image or a profile
    stills: bool = False
    two_pass: bool = False


class FrameResult(NamedTuple):
    number: int  # from 1
    timestamp: float  # seconds since the first frame
    reading: Reading
    faces: list[Face]

    def rows(self, groups: Sequence[ColumnGroup] = ()) -> str:
        """Its lines of the CSV."""
        readable = isinstance(self.reading, Frame)
        return format_rows(self.number, self.timestamp, self.reading.stamp, self.faces, groups, readable=readable)


def begin(location: str | Path, source: Source, options: AnalysisOptions) -> tuple[Analyzer, Iterator[Reading]]:
    """The Analyzer for an open recording, and all its readings."""
    if options.two_pass and source.live:
        raise InputError("--two-pass needs a recording, and a camera has no end")
    if options.two_pass and options.stills:
        raise InputError("--two-pass follows each face through a recording, and --stills says that it cannot")
    leading = _up_to_first_frame(source.readings, location)
    if isinstance(leading[-1], Frame) and leading[-1].faces is not None:
        options = replace(options, model=options.model or OPENFACE)
    return _analyzer(Path(location), options, leading[-1]), chain(leading, source.readings)


def measure(
    location: str | Path,
    analyzer: Analyzer,
    readings: Iterable[Reading],
    options: AnalysisOptions,
    *,
    with_images: bool = False,
    threaded: bool = False,
    watch: Watch = iter,
) -> Generator[FrameResult, None, None]:
    """Every frame of what `begin` gave. Close it before the source.

    with_images: the results need them. threaded: track on a thread of its own. watch: wraps each pass, as with a bar.
    """

    def again() -> Iterator[Tracked]:
        tracker = FaceFinder(analyzer.model.info.landmark_source, analyzer.settings.landmarks)
        with open_source(location, options.source).read_ahead() as source:
            yield from _track(tracker, source.readings)

    first = _track(analyzer.tracker, readings)
    with closing(ahead(first) if threaded else first) as tracks:
        tracked = watch(tracks)
        if options.two_pass:
            tracked = watch(after_survey(analyzer, tracked, again, with_images=with_images))
        yield from _results(analyzer, tracked)


def _results(analyzer: Analyzer, tracked: Iterable[Tracked]) -> Iterator[FrameResult]:
    start = 0.0
    for number, (reading, tracks) in enumerate(tracked, 1):
        if number == 1:
            start = reading.stamp
        if isinstance(reading, Unreadable):
            log.warning("frame %d is skipped: %s", number, reading.reason)
        faces = analyzer.process_tracks(reading.stamp, tracks) if isinstance(reading, Frame) else []
        yield FrameResult(number, reading.stamp - start, reading, faces)


def _track(tracker: FaceFinder, readings: Iterable[Reading]) -> Generator[Tracked, None, None]:
    return ((each, tracker.process(each) if isinstance(each, Frame) else []) for each in readings)


def _up_to_first_frame(readings: Iterator[Reading], location: str | Path) -> list[Reading]:
    """Read ahead, so that an input of which nothing can be read is an error and not a table of empty rows."""
    unreadable: list[Unreadable] = []
    for reading in readings:
        if isinstance(reading, Frame):
            return [*unreadable, reading]
        unreadable.append(reading)
    raise InputError(unreadable[0].reason if unreadable else f"there are no frames in {location}")


def _analyzer(location: Path, options: AnalysisOptions, first: Reading) -> Analyzer:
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
