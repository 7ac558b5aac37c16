"""Our CSV's rows in exactly the columns of OpenFace 2.2, for tools that count columns or cannot take an empty cell."""

from facs_au.output.table import COLUMNS

_AUS = (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 45)
_OPENFACE_COLUMNS = (
    *("frame", "face_id", "timestamp", "confidence", "success"),
    *(f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"),
    *(f"gaze_angle_{axis}" for axis in "xy"),
    *(f"eye_lmk_{axis}_{point}" for axis in "xyXYZ" for point in range(56)),
    *(f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"),
    *(f"{axis}_{point}" for axis in "xyXYZ" for point in range(68)),
    *(f"p_{name}" for name in ("scale", "rx", "ry", "rz", "tx", "ty", *range(34))),
    *(f"AU{au:02}_r" for au in _AUS),
    *(f"AU{au:02}_c" for au in sorted((*_AUS, 28))),
)
OPENFACE_HEADER = ",".join(_OPENFACE_COLUMNS) + "\n"
# OpenFace has no AU27 or AU43, and reports both movements under a neighbour. Else shut eyes would read as open.
_INCLUDES = {f"AU{theirs}_{kind}": f"AU{ours}_{kind}" for theirs, ours in ((26, 27), (45, 43)) for kind in "rc"}


def in_openface_form(rows: str) -> str:
    """rows: lines from `format_rows`. Whatever is unknown becomes 0."""
    lines = []
    for row in rows.splitlines():
        cells = {name: cell or "0" for name, cell in zip(COLUMNS, row.split(","), strict=True)}
        cells |= {name: max(cells[name], cells[other], key=float) for name, other in _INCLUDES.items()}
        lines.append(",".join(cells.get(name, "0") for name in _OPENFACE_COLUMNS) + "\n")
    return "".join(lines)
