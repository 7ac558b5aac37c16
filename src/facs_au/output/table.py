"""Faces as CSV rows: OpenFace's columns in its units, then ours."""

import math
from collections.abc import Mapping, Sequence

from facs_au.analyzer import Face
from facs_au.aus import AUS, SIDED_AUS
from facs_au.landmarks.eyes import gaze_of_each_eye
from facs_au.output.columns import ColumnGroup

_POINTS = range(68)
# Our own columns have no capital "AU" and no _r or _c, by which tools made for OpenFace pick its columns.
_FORMATS = {
    "frame": "%d",
    "face_id": "%d",
    "timestamp": "%.6f",
    "confidence": "%.3f",
    "success": "%d",
    **{f"gaze_{eye}_{axis}": "%.6f" for eye in "01" for axis in "xyz"},
    **{f"gaze_angle_{axis}": "%.4f" for axis in "xy"},
    **{f"pose_T{axis}": "%.2f" for axis in "xyz"},
    **{f"pose_R{axis}": "%.4f" for axis in "xyz"},
    **{f"{axis}_{point}": "%.2f" for axis in "xyXYZ" for point in _POINTS},
    **{f"AU{au:02}_r": "%.4f" for au in AUS},
    **{f"AU{au:02}_c": "%.0f" for au in AUS},
    "depth_used": "%d",
    "calibration": "%s",
    **{f"{side}_au{au:02}": "%.4f" for side in ("left", "right") for au in SIDED_AUS},
    **{f"confidence_au{au:02}": "%.3f" for au in AUS},
    "stamp": "%.6f",
    "readable": "%d",
}
COLUMNS = tuple(_FORMATS)
HEADER = ",".join(COLUMNS) + "\n"
# One format operation a row is several times faster than one a cell.
_ROW = ",".join(_FORMATS.values())
_WITHOUT_FACE = ("frame", "timestamp", "success", "stamp", "readable")
_EMPTY_ROW = ",".join(form if name in _WITHOUT_FACE else "" for name, form in _FORMATS.items())


def header_with(groups: Sequence[ColumnGroup]) -> str:
    return ",".join([*COLUMNS, *(name for group in groups for name in group.formats)]) + "\n"


def format_rows(
    frame: int,
    timestamp: float,
    stamp: float,
    faces: Sequence[Face],
    groups: Sequence[ColumnGroup] = (),
    *,
    readable: bool = True,
) -> str:
    """A frame's lines. `timestamp` counts from the first frame, and `stamp` is the source's own time."""
    if not faces:
        blanks = "," * sum(len(group.formats) for group in groups)
        return f"{_EMPTY_ROW % (frame, timestamp, 0, stamp, readable)}{blanks}\n"
    rows = ([_ROW % (frame, face.id, timestamp, *_cells(face), stamp, 1), *_optional(face, groups)] for face in faces)
    return "".join(",".join(row) + "\n" for row in rows).replace("nan", "")


def _optional(face: Face, groups: Sequence[ColumnGroup]) -> list[str]:
    return [",".join(group.formats.values()) % tuple(group.cells(face)) for group in groups]


def _cells(face: Face) -> tuple[float | str, ...]:
    track, intensity, active = face.track, _in_order(face.intensity, AUS), face.active
    gaze_x, gaze_y, gaze_z = track.gaze.tolist()
    return (
        track.confidence,
        1,
        *gaze_of_each_eye(track).ravel().tolist(),
        math.atan2(gaze_x, -gaze_z),
        math.atan2(gaze_y, -gaze_z),
        *(track.position_m * 1000).tolist(),
        *track.angles.tolist(),
        *track.pixels.T.ravel().tolist(),
        *(track.points_m.T * 1000).ravel().tolist(),
        *intensity,
        *(math.nan if math.isnan(value) else active[au] for au, value in zip(AUS, intensity, strict=True)),
        track.depth_used,
        face.calibration.name.lower(),
        *_in_order(face.left, SIDED_AUS),
        *_in_order(face.right, SIDED_AUS),
        *_in_order(face.confidence, AUS),
    )


def _in_order(values: Mapping[int, float], aus: Sequence[int]) -> list[float]:
    """A model may know only some of the AUs."""
    return [values.get(au, math.nan) for au in aus]
