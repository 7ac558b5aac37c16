"""What every labelled set is read into."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from facs_au.frame import Frame

HELD_OUT_ONE_IN = 8


def is_held_out(person: str) -> bool:
    """Whether the network never learns from this person, who can so show how far to trust it on strangers."""
    return zlib.crc32(person.partition("#")[0].encode()) % HELD_OUT_ONE_IN == 0


class Truth(NamedTuple):
    """What a renderer knows. A set with annotated landmarks has `pixels`, and NaN for the rest."""

    pixels: np.ndarray  # (68, 2)
    position_m: np.ndarray
    angles: np.ndarray
    gaze: np.ndarray


class Example(NamedTuple):
    frame: Frame
    # (len(CHANNELS),) 0 to 5, or `UNGRADED`; NaN where not coded or hidden. Where only a range of grades is known,
    # it is (2, len(CHANNELS)): the lowest and the highest.
    labels: np.ndarray
    in_view: np.ndarray | None = None  # (len(REGIONS),) 0 to 1
    truth: Truth | None = None


@dataclass(frozen=True)
class Recording:
    """One person's labelled frames. It is sent to worker processes, so `read` is a module's function or a partial."""

    name: str  # unique in its set
    person: str  # frames of one person share a neutral face
    family: str  # people made from the same portraits; splits keep a family together. For real people, the person
    read: Callable[[], Iterator[Example]]
    stills: bool  # its frames are unrelated in time
    revision: str  # changes whenever the frames or labels do, so that what was cached of them is not reused
    credit: str = ""
    traits: dict[str, str] = field(default_factory=dict)
    active_from: float = 1.0  # the grade from which published results on this set count an AU as active
