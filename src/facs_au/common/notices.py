"""The one way to warn: the package logs to `log` or a logger below it, and whoever runs it listens there."""

import logging
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

log = logging.getLogger("facs_au")
SHOWN_OF_A_KIND = 3
NAMED_OF_A_KIND = 20
Show = Callable[[str, bool], object]  # takes a warning, and whether it is the last of its kind


class _Few(logging.Handler):
    """A fault that lasts for a thousand frames takes a few lines: none twice, and few from one place in the code."""

    def __init__(self, show: Show) -> None:
        super().__init__(logging.WARNING)
        self._show = show
        self._shown: set[str] = set()
        self._counts: Counter[tuple[str, int]] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        message, place = record.getMessage(), (record.pathname, record.lineno)
        if message in self._shown or self._counts[place] >= SHOWN_OF_A_KIND:
            return
        self._shown.add(message)
        self._counts[place] += 1
        self._show(message, self._counts[place] == SHOWN_OF_A_KIND)


@contextmanager
def warnings_to(show: Show) -> Iterator[logging.Handler]:
    """Pass on the package's warnings, and silence OpenCV's and Pillow's: their failures become errors of ours."""
    warnings.filterwarnings("ignore", module=r"PIL\.")
    handler = _Few(show)
    log.addHandler(handler)
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield handler
    finally:
        cv2.utils.logging.setLogLevel(level)
        log.removeHandler(handler)


def listing(paths: Iterable[Path]) -> str:
    """Files for a message: some of each suffix by name, and the rest as a count."""
    by_suffix = defaultdict(list)
    for path in paths:
        by_suffix[path.suffix.lower()].append(legible(str(path)))
    for suffix, names in by_suffix.items():
        if len(names) > NAMED_OF_A_KIND:
            names[NAMED_OF_A_KIND:] = [f"{len(names) - NAMED_OF_A_KIND} more {suffix or 'without a suffix'}"]
    return ", ".join(name for names in by_suffix.values() for name in names)


def legible(text: str | bytes) -> str:
    """A file's name or an argument need not be valid UTF-8, and a report must."""
    return os.fsencode(text).decode(errors="backslashreplace")
