"""What the command says. All of it goes to standard error, so that standard output can carry results."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def say(message: str) -> None:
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
