"""Tables for the terminal."""

from collections.abc import Sequence
from itertools import zip_longest


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """The first column is set left, and the others right."""
    first, *widths = (max(map(len, column)) for column in zip_longest(*rows, fillvalue=""))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows)
