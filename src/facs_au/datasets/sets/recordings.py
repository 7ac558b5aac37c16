"""`Recording`s of real people: from labelled stills, or from a video or bag with its labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facs_au.aus import AUS, BLINK, CHANNELS, EYES_CLOSED, STILL_AUS
from facs_au.common.files import revision
from facs_au.common.notices import log
from facs_au.datasets.labelled import Example, Recording, Truth
from facs_au.datasets.labels import Coding, Labels
from facs_au.datasets.labels.codes import UNGRADED, by_au
from facs_au.errors import InputError
from facs_au.frame import Frame
from facs_au.sources import SourceOptions, open_source
from facs_au.sources.images import read_frame
from facs_au.sources.source import Reading


class Still(NamedTuple):
    files: tuple[Path, ...]  # what `read` reads
    read: Callable[[], Frame]
    labels: np.ndarray  # (len(CHANNELS),)
    pixels: np.ndarray | None = None


def as_channels(coding: Coding) -> np.ndarray:
    """(n, len(CHANNELS)) for `Example.labels`. Sides are not coded, and a blink stands in for closed eyes."""
    from_presence = np.where(coding.presence == 1, UNGRADED, coding.presence)
    values = np.where(np.isnan(coding.intensity), from_presence, coding.intensity)
    closed = AUS.index(EYES_CLOSED)
    values[:, closed] = np.fmax(values[:, closed], values[:, AUS.index(BLINK)])
    channels = np.full((len(values), len(CHANNELS)), np.nan, np.float32)
    channels[:, : len(STILL_AUS)] = values[:, [AUS.index(au) for au in STILL_AUS]]
    return channels


def fully_coded(image: Path, codes: Mapping[int, float], pixels: np.ndarray | None = None) -> Still:
    """An image for which every AU that shows is listed."""
    coding = Coding.blank(1)._replace(intensity=by_au(codes, otherwise=0)[None])
    return Still((image,), partial(read_frame, image, 0.0, None, None), as_channels(coding)[0], pixels)


def from_stills(data_set: str, person: str, stills: Sequence[Still], *settings: object) -> Recording:
    """settings: whatever else decides what the stills read as."""
    values = [(still.labels.tobytes(), still.pixels is None or still.pixels.tobytes()) for still in stills]
    state = revision([path for still in stills for path in still.files], values, settings)
    name = f"{data_set}/{person}"
    return Recording(name, name, name, partial(_read_stills, tuple(stills)), True, state, data_set)


def _read_stills(stills: Sequence[Still]) -> Iterator[Example]:
    for still in stills:
        truth = None if still.pixels is None else Truth(still.pixels, *np.full((3, 3), np.nan))
        yield Example(still.read(), still.labels, truth=truth)


def from_sequence(
    data_set: str, person: str, sequence: Path, labels: Labels, options: SourceOptions | None = None
) -> Recording:
    """sequence: a video, a bag or a folder of images."""
    folders = [path for path in (sequence, options and options.depth) if path and path.is_dir()]
    files = [sequence, *(path for folder in folders for path in sorted(folder.iterdir()))]
    arrays = labels.start, labels.end, *labels.coding, *labels.otherwise
    state = revision(files, labels.axis, [array is None or array.tobytes() for array in arrays], options)
    read, who = partial(_read_sequence, sequence, labels, options), f"{data_set}/{person}"
    return Recording(f"{data_set}/{sequence}", who, who, read, False, state, data_set)


def _read_sequence(sequence: Path, labels: Labels, options: SourceOptions | None) -> Iterator[Example]:
    coding, _, unplaced = labels.align(np.array([reading.stamp for reading in _readings(sequence, options)]))
    if unplaced:
        log.warning("%d rows of %s fall on no frame of %s", unplaced, labels.origin, sequence)
    for coded, channels, reading in zip(coding.coded, as_channels(coding), _readings(sequence, options), strict=False):
        if coded and isinstance(reading, Frame):
            yield Example(reading, channels)


def _readings(sequence: Path, options: SourceOptions | None) -> Iterator[Reading]:
    """As far as the recording goes: one that is cut off does not cost the whole set."""
    begun = False
    with open_source(sequence, options) as source:
        try:
            for reading in source.readings:
                begun = True
                yield reading
        except InputError as error:
            if not begun:
                raise
            log.warning("%s; the frames before that are used", error)
    if not begun:
        raise InputError(f"there are no frames in {sequence}")
