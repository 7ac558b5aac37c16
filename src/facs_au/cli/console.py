"""What the command says. All of it goes to standard error, so that standard output can carry results."""

import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from typing import TypeVar

from facs_au.errors import FacsAuError

Item = TypeVar("Item")
TRACEBACK_VARIABLE = "FACS_AU_TRACEBACK"


def say(message: str) -> None:
    with suppress(OSError):  # the terminal has been closed, or the disk is full
        clear_progress = "\r\x1b[K" if sys.stderr.isatty() else ""
        print(f"{clear_progress}facs-au: {' '.join(message.splitlines())}", file=sys.stderr)


def progress(items: Iterable[Item], total: int | None, unit: str = "frame") -> Iterable[Item]:
    """`items`, with a progress bar if someone is watching."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, leave=False)


def warn(message: str, last_of_its_kind: bool) -> None:
    say(f"warning: {message}" + " (no more of these are shown)" * last_of_its_kind)


def explain(error: BaseException) -> str:
    """Why the work stopped, in a line. If the user asked for it, an unexpected error's traceback is printed first."""
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    if isinstance(error, FacsAuError):
        return str(error)
    cause = f"unexpected {type(error).__name__}: {error}"
    if not os.environ.get(TRACEBACK_VARIABLE):
        return f"{cause} (set {TRACEBACK_VARIABLE}=1 and run again for the traceback)"
    traceback.print_exception(error)
    return cause
