"""Shows the largest face's AUs as they come: as bars on a terminal, and as a few lines a second anywhere else."""

import math
import shutil
import sys
import time

from facs_au.aus import ACTION_UNITS, MAX_INTENSITY
from facs_au.live.node import Node
from facs_au.live.options import Options
from facs_au.live.streams import INTENSITY, Moment
from facs_au.results import Intensities

NAMES = {unit.number: unit.name for unit in ACTION_UNITS}
REDRAW_S = 0.05
LINE_S = 0.25  # of the images' time
SHOWN_FROM = 1.0  # in a line
CELL = 39  # characters, so that two columns fit a terminal of 80 by 24
BAR = 7


def bars(face: Intensities, columns: int) -> list[str]:
    cells = [_cell(au, value) for au, value in zip(face.aus, face.intensity.tolist(), strict=True)]
    rows = math.ceil(len(cells) / (2 if columns > 2 * CELL else 1))
    return [" ".join(cells[row::rows]) for row in range(rows)]


def _cell(au: int, value: float) -> str:
    if math.isnan(value):
        return f"AU{au:02} {NAMES[au]:20} hidden".ljust(CELL)
    whole, eighths = divmod(round(value / MAX_INTENSITY * BAR * 8), 8)
    bar = "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()
    return f"AU{au:02} {NAMES[au]:20} {value:.1f} {bar}".ljust(CELL)


def summary(face: Intensities) -> str:
    """The AUs that show, strongest first."""
    pairs = zip(face.intensity.tolist(), face.aus, strict=True)
    shown = sorted((pair for pair in pairs if pair[0] >= SHOWN_FROM), reverse=True)
    return ", ".join(f"AU{au:02} {NAMES[au]} {value:.1f}" for value, au in shown) or "at rest"


class Monitor:
    def __init__(self) -> None:
        self._first: float | None = None
        self._shown = -math.inf
        self._height = 0

    def show(self, stamp: float, faces: list[Intensities]) -> None:
        self._first = stamp if self._first is None else self._first
        clock = f"{stamp - self._first:6.2f} s"
        if not sys.stdout.isatty():
            if abs(stamp - self._shown) >= LINE_S:
                self._shown = stamp
                print(f"{clock}  {summary(faces[0]) if faces else 'no face'}", flush=True)
        elif time.monotonic() - self._shown >= REDRAW_S:
            self._shown = time.monotonic()
            self._draw(clock, faces)

    def _draw(self, clock: str, faces: list[Intensities]) -> None:
        columns, height = shutil.get_terminal_size()
        lines = [f"{clock}  no face"]
        if faces:
            face = faces[0]
            lines = [f"{clock}  face {face.id}, neutral face {face.calibration.name.lower()}", *bars(face, columns)]
        lines = lines[: height - 1]
        up = f"\x1b[{self._height}F" if self._height else ""
        print(up + "".join(f"{line[: columns - 1]}\x1b[K\n" for line in lines), end="\x1b[J", flush=True)
        self._height = len(lines)


class MonitorStep:
    needs = (INTENSITY,)
    gives = ()

    def __init__(self, options: Options, node: Node) -> None:
        self._monitor = Monitor()

    def process(self, moment: Moment) -> None:
        self._monitor.show(moment.stamp, moment[INTENSITY])
