"""How coders write AUs, their intensities and people's names."""

import math
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from facs_au.aus import AUS, MAX_INTENSITY
from facs_au.sources.table import is_empty, number

UNGRADED = math.inf  # in place of an intensity: the AU is present, and nobody said how strongly
_GRADES = {letter: float(grade) for grade, letter in enumerate("abcde", 1)}
_PRESENCES = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_COLUMN = re.compile(r"(?:au|action_unit)_?(\d{1,3})(?:_(.*)|([rc]))?")
_PRESENCE_WORDS = {"c", "presence", "present", "active", "occurrence"}
_SIDE_WORDS = {"l", "left", "right"}
_CODE = re.compile(r"(?:au\s*)?[lrtbua]?(\d{1,3})(?:\.0*)?\s*([a-e])?")
_EXPONENT_FORM = re.compile(r"\d\.\d+e\+0?[0-2]")  # as NumPy saves numbers


class AUColumn(NamedTuple):
    au: int
    presence: bool  # it holds 0 or 1, not an intensity


def au_column(name: str) -> AUColumn | None:
    """Of a `column_name` such as au1, au01_r, au12_c or au_6_cheek_raiser. One side of an AU is not the AU."""
    match = _COLUMN.fullmatch(name)
    words = set((match[2] or match[3] or "").split("_")) if match else set()
    return AUColumn(int(match[1]), bool(words & _PRESENCE_WORDS)) if match and not words & _SIDE_WORDS else None


@lru_cache(4096)
def grade(text: str) -> float:
    """0 to 5 or A to E; NaN for not coded."""
    if is_empty(text):
        return math.nan
    try:
        value = _GRADES.get(text.casefold()) or number(text)
    except ValueError:
        value = math.nan
    if not 0 <= value <= MAX_INTENSITY:
        raise ValueError("is not an intensity; write 0 to 5 or A to E, or leave the cell empty if it is not coded")
    return value


@lru_cache(64)
def presence(text: str) -> float:
    """0 or 1; NaN for not coded."""
    if is_empty(text):
        return math.nan
    value = _PRESENCES[text.casefold()] if text.casefold() in _PRESENCES else number(text)
    if value not in (0, 1):
        raise ValueError("is not 0 or 1; leave the cell empty if it is not coded")
    return value


def facs_codes(text: str) -> dict[int, float]:
    """ "1B+2+L12C" -> {1: 2, 2: UNGRADED, 12: 3}. "0" is a neutral face, and of two sides the stronger counts."""
    codes: dict[int, float] = {}
    text = _EXPONENT_FORM.sub(lambda match: str(float(match[0])), text.casefold())
    for code in re.split(r"[+,]", text):
        if not (match := _CODE.fullmatch(code.strip())):
            raise ValueError("is not a FACS code such as 12, AU12 or 6B+12C")
        if au := int(match[1]):
            codes[au] = max(codes.get(au, 0), _GRADES.get(match[2], UNGRADED))
    return codes


@lru_cache(4096)
def person_key(name: str) -> str:
    """The same for "Zoë" and "ZOË", however the accent is stored, so that nobody is split in two."""
    return unicodedata.normalize("NFKC", name).casefold()


def by_au(values: Mapping[int, float], otherwise: float = math.nan) -> np.ndarray:
    """(len(AUS),) from values for some AUs. Those that are not ours are passed over."""
    return np.array([values.get(au, otherwise) for au in AUS], np.float32)
