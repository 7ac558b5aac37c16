"""The AUs over time as a picture, a strip for each, and below them the driver's PERCLOS and events."""

import math
from typing import NamedTuple

import numpy as np

from facs_au.aus import AUS, MAX_INTENSITY
from facs_au.consumers.episodes import SLEEPS, Kind
from facs_au.output.drawing import AU_COLOURS, AU_LABELS, FAINT, TROUGH, Colour, canvas, fill, write
from facs_au.results import Intensities

COLUMNS, STRIP, GAP = 1000, 30, 6
LEFT, TOP, RIGHT, BOTTOM = 200, 30, 30, 26
BINS, FIRST_BIN_S = 4096, 1 / 256
LONGEST_HOLD_S = 0.5  # a frame stands for the time up to the next, but not across a gap
TICKS = 10
MAX_PERCLOS = 0.3
ALARM, WARNING = (70, 70, 240), (40, 150, 250)


class _Strip(NamedTuple):
    label: str
    colour: Colour
    full: float  # the value that fills it
    height: int = STRIP


_AU_STRIPS = [_Strip(AU_LABELS[au], AU_COLOURS[au], MAX_INTENSITY) for au in AUS]
_EVENT_COLOURS = dict.fromkeys(SLEEPS, ALARM) | {Kind.BLINK: FAINT, Kind.DEGRADED: FAINT}
_DRIVER_STRIPS = [
    _Strip(f"PERCLOS 0 to {MAX_PERCLOS:.0%}", WARNING, MAX_PERCLOS, 2 * STRIP),
    *(_Strip(kind.value, _EVENT_COLOURS.get(kind, WARNING), 1, STRIP // 2) for kind in Kind),
]


class Plot:
    """Keeps each strip's peak in a fixed number of bins, which widen as the recording grows."""

    def __init__(self, *, with_driver: bool = False) -> None:
        self._strips = _AU_STRIPS + _DRIVER_STRIPS * with_driver
        self._peaks = np.full((BINS, len(_AU_STRIPS + _DRIVER_STRIPS)), np.nan, np.float32)
        self._bin_s, self._end_s = FIRST_BIN_S, 0.0
        self._before = 0.0

    def add(self, time: float, face: Intensities | None, perclos: float = math.nan) -> None:
        """time: seconds from the first frame. What comes before that one is left out."""
        since = self._before if 0 <= time - self._before <= LONGEST_HOLD_S else time
        self._before, self._end_s = time, max(self._end_s, time)
        while self._end_s >= BINS * self._bin_s:
            halved = np.fmax(self._peaks[::2], self._peaks[1::2])
            self._peaks, self._bin_s = np.r_[halved, np.full_like(halved, np.nan)], 2 * self._bin_s
        if since >= 0:
            values = dict(zip(face.aus, face.intensity.tolist(), strict=True)) if face else {}
            row = [*(values.get(au, math.nan) for au in AUS), perclos, *[0] * len(Kind)]
            bins = self._bins(since, time)
            np.fmax(bins, np.array(row, np.float32), out=bins)

    def mark(self, kind: Kind, start: float, duration: float) -> None:
        """An event that is over. start: seconds from the first frame."""
        if start + duration >= 0:
            self._bins(max(start, 0), start + duration)[:, list(Kind).index(kind) - len(Kind)] = 1

    def draw(self) -> np.ndarray:
        """BGR. Where something was not measured, its strip has a gap."""
        height = TOP + sum(strip.height + GAP for strip in self._strips) + BOTTOM
        image, used = canvas(LEFT + COLUMNS + RIGHT, height), int(self._end_s / self._bin_s) + 1
        peaks, top = np.fmax.reduceat(self._peaks[:used], np.arange(COLUMNS) * used // COLUMNS), TOP
        write(image, f"Intensity from 0 to {MAX_INTENSITY:g} over seconds; a gap is not measured", LEFT, 18)
        for strip, values in zip(self._strips, peaks.T, strict=False):
            levels = strip.full * (1 - (np.arange(strip.height)[:, None] + 0.5) / strip.height)
            area = image[top : top + strip.height, LEFT : LEFT + COLUMNS]
            area[:, np.isfinite(values)] = TROUGH
            area[levels <= values] = strip.colour
            write(image, strip.label, 10, top + strip.height // 2 + 5)
            top += strip.height + GAP
        span_s = used * self._bin_s
        for time in np.arange(0, span_s, _round_step(span_s / TICKS)):
            x = LEFT + round(time / span_s * COLUMNS)
            fill(image, x, height - BOTTOM - GAP, 1, GAP, FAINT)
            write(image, f"{time:g}", x - 3, height - 10, FAINT)
        return image

    def _bins(self, start: float, end: float) -> np.ndarray:
        return self._peaks[int(start / self._bin_s) : int(end / self._bin_s) + 1]


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
