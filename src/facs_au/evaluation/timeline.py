"""A series over time as the outline of an SVG path."""

import numpy as np

from facs_au.aus import MAX_INTENSITY

WIDTH, HEIGHT = 1000, 100  # of the drawing's own coordinates


def outline(times: np.ndarray, values: np.ndarray, *, filled: bool = False) -> str:
    """Steps from 0 to 5, broken where a value is NaN. filled: closed down to 0, as an area.

    Of the frames that share one unit of the width, the lowest and the highest are drawn, so a blink stays visible.
    """
    order = np.argsort(times, kind="stable")
    times, values = times[order], values[order]
    period = np.median(np.diff(times)) if len(times) > 1 else 0
    places = ((times - times[0]) * WIDTH / (times[-1] - times[0] + period or 1)).astype(int)
    columns, firsts = np.unique(places, return_index=True)
    heights = np.rint(HEIGHT * (1 - values / MAX_INTENSITY))
    tops, bottoms = np.fmin.reduceat(heights, firsts), np.fmax.reduceat(heights, firsts)
    ends, close = np.r_[columns[1:], WIDTH], f"V{HEIGHT}Z" if filled else ""
    steps: list[str] = []
    level = None
    for column, end, top, bottom in zip(columns, ends, tops, tops if filled else bottoms, strict=True):
        if np.isnan(top):
            steps.append("" if level is None else close)
            level = None
            continue
        if level is None:
            steps.append(f"M{column} {HEIGHT if filled else top:.0f}V{top:.0f}")
        elif level == top == bottom:
            steps.pop()  # one stroke for a level stretch
        else:
            steps.append(f"V{top:.0f}")
        steps += [f"V{bottom:.0f}"] * int(bottom != top) + [f"H{end}"]
        level = bottom
    return "".join(steps) + ("" if level is None else close)
