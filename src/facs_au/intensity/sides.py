"""An AU's left and right side, from the AU and its lean: the left side's grade less the right one's."""

from collections.abc import Sequence

import numpy as np

from facs_au.aus import EYES_CLOSED, MAX_INTENSITY, SIDED_AUS

LEANS = {au: f"lean{au}" for au in SIDED_AUS}  # the names of their networks


def sided_aus(names: Sequence[str]) -> tuple[int, ...]:
    """Of a model with these networks. Up to format 4, each side had one of its own."""
    known = set(names)
    return tuple(au for au, lean in LEANS.items() if {str(au), lean} <= known or {f"L{au}", f"R{au}"} <= known)


def sides(aus: Sequence[int], grades: np.ndarray, leans: np.ndarray) -> list[np.ndarray]:
    """The left and the right sides. An AU is its stronger side, but AU43 is the mean of both eyes."""
    halves = 0.5 * np.equal(aus, EYES_CLOSED)
    most = grades / (1 - halves)
    leans = np.minimum(np.maximum(leans, -most), most)
    stronger = grades + halves * abs(leans)
    return [np.minimum(stronger + np.minimum(each, 0), MAX_INTENSITY) for each in (leans, -leans)]
