"""What the command says. All of it goes to standard error, so that standard output can carry results."""

import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import cv2

Item = TypeVar("Item")
_SHOWN_OF_A_KIND = 3


def say(message: str) -> None:
    clear_progress = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{clear_progress}facs-au: {' '.join(message.splitlines())}", file=sys.stderr)


def progress(items: Iterable[Item], total: int | None, unit: str = "frame") -> Iterable[Item]:
    """`items`, with a progress bar if someone is watching."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, leave=False)


class _Warnings(logging.Handler):
    """A fault that lasts for a thousand frames takes a few lines: none twice, and few from one place in the code."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._shown: set[str] = set()
        self._counts: Counter[tuple[str, int]] = Counter()

    def emit(self, record: logging.LogRecord) -> None:
        message, place = record.getMessage(), (record.pathname, record.lineno)
        if message in self._shown or self._counts[place] >= _SHOWN_OF_A_KIND:
            return
        self._shown.add(message)
        self._counts[place] += 1
        say(f"warning: {message}" + (" (no more of these are shown)" * (self._counts[place] == _SHOWN_OF_A_KIND)))


@contextmanager
def showing_warnings() -> Iterator[None]:
    """Show the package's warnings, and not OpenCV's, whose failures reach the user as errors of ours."""
    logger, handler = logging.getLogger("facs_au"), _Warnings()
    logger.addHandler(handler)
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)
        logger.removeHandler(handler)
