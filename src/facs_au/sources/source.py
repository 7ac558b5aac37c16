"""What every reader hands out."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from facs_au.common.ahead import ahead
from facs_au.frame import Frame

log = logging.getLogger("facs_au.sources")


class Unreadable(NamedTuple):
    """Stands in the place of a frame that could not be decoded, so that the later ones keep their numbers."""

    stamp: float
    reason: str
    file: Path | None = None  # its name in a folder of images


Reading = Frame | Unreadable
Readings = Generator[Reading, None, None]


def frames_of(readings: Iterable[Reading]) -> Iterator[Frame]:
    for reading in readings:
        if isinstance(reading, Unreadable):
            log.warning("skipped a frame: %s", reading.reason)
        else:
            yield reading


@dataclass(frozen=True)
class Source:
    """An open recording or camera, to be read once. Iterate over it for its frames; use `with` to stop early.

    A recording that is cut off yields what it has, and then raises `InputError`.
    """

    readings: Readings  # the frames, with the unreadable ones in their places
    count: int | None = None  # how many to expect, if known
    live: bool = False
    release: Callable[[], object] = lambda: None

    def read_ahead(self) -> "Source":
        """This source, decoded on another thread while the caller works. A camera's frames would only get older."""
        return self if self.live else replace(self, readings=ahead(self.readings))

    def __iter__(self) -> Iterator[Frame]:
        with self:
            yield from frames_of(self.readings)

    def __enter__(self) -> "Source":
        return self

    def __exit__(self, *_: object) -> None:
        self.readings.close()
        self.release()
