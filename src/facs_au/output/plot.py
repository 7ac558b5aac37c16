"""The AUs over time as a picture, a strip for each."""

import math

import numpy as np

from facs_au.aus import AUS, MAX_INTENSITY
from facs_au.output.drawing import AU_COLOURS, AU_LABELS, FAINT, TROUGH, canvas, fill, write
from facs_au.results import Intensities

COLUMNS, STRIP, GAP = 1000, 30, 6
LEFT, TOP, RIGHT, BOTTOM = 200, 30, 30, 26
BINS, FIRST_BIN_S = 4096, 1 / 256
LONGEST_HOLD_S = 0.5  # a frame stands for the time up to the next, but not across a gap
TICKS = 10


class Plot:
    """Keeps each AU's peak in a fixed number of bins, which widen as the recording grows."""

    def __init__(self) -> None:
        self._peaks = np.full((BINS, len(AUS)), np.nan, np.float32)
        self._bin_s, self._end_s = FIRST_BIN_S, 0.0
        self._before = 0.0

    def add(self, time: float, face: Intensities | None) -> None:
        """time: seconds from the first frame. What comes before that one is left out."""
        since = self._before if 0 <= time - self._before <= LONGEST_HOLD_S else time
        self._before, self._end_s = time, max(self._end_s, time)
        while self._end_s >= BINS * self._bin_s:
            halved = np.fmax(self._peaks[::2], self._peaks[1::2])
            self._peaks, self._bin_s = np.r_[halved, np.full_like(halved, np.nan)], 2 * self._bin_s
        if face is not None and since >= 0:
            values = dict(zip(face.aus, face.intensity.tolist(), strict=True))
            bins = self._peaks[int(since / self._bin_s) : int(time / self._bin_s) + 1]
            np.fmax(bins, np.array([values.get(au, math.nan) for au in AUS], np.float32), out=bins)

    def draw(self) -> np.ndarray:
        """BGR. Where an AU was not measured, its strip has a gap."""
        height = TOP + len(AUS) * (STRIP + GAP) + BOTTOM
        image, used = canvas(LEFT + COLUMNS + RIGHT, height), int(self._end_s / self._bin_s) + 1
        peaks = np.fmax.reduceat(self._peaks[:used], np.arange(COLUMNS) * used // COLUMNS)
        levels = np.linspace(MAX_INTENSITY, 0, STRIP, endpoint=False)[:, None] - MAX_INTENSITY / STRIP / 2
        write(image, f"Intensity from 0 to {MAX_INTENSITY:g} over seconds; a gap is not measured", LEFT, 18)
        for row, au in enumerate(AUS):
            top = TOP + row * (STRIP + GAP)
            strip = image[top : top + STRIP, LEFT : LEFT + COLUMNS]
            strip[:, np.isfinite(peaks[:, row])] = TROUGH
            strip[levels <= peaks[:, row]] = AU_COLOURS[au]
            write(image, AU_LABELS[au], 10, top + STRIP // 2 + 5)
        span_s = used * self._bin_s
        for time in np.arange(0, span_s, _round_step(span_s / TICKS)):
            x = LEFT + round(time / span_s * COLUMNS)
            fill(image, x, height - BOTTOM - GAP, 1, GAP, FAINT)
            write(image, f"{time:g}", x - 3, height - 10, FAINT)
        return image


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
