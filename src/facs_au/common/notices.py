"""The one way to warn: the package logs to `log` or a logger below it, and whoever runs it listens there."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cv2

log = logging.getLogger("facs_au")
SHOWN_OF_A_KIND = 3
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
    """Pass on the package's warnings, and silence OpenCV's, whose failures reach the user as errors of ours."""
    handler = _Few(show)
    log.addHandler(handler)
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield handler
    finally:
        cv2.utils.logging.setLogLevel(level)
        log.removeHandler(handler)


def legible(text: str | bytes) -> str:
    """A file's name or an argument need not be valid UTF-8, and a report must."""
    return os.fsencode(text).decode(errors="backslashreplace")
