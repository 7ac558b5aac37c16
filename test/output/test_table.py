import csv
import math
from types import SimpleNamespace

import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.aus import AUS
from facs_au.landmarks.eyes import eyes_of
from facs_au.output.openface_table import OPENFACE_HEADER, in_openface_form
from facs_au.output.table import COLUMNS, HEADER, format_rows
from facs_au.results import Calibration


def face(face_id=7):
    points = np.arange(68 * 3, dtype=np.float32).reshape(68, 3)
    track = SimpleNamespace(
        confidence=0.9,
        gaze=np.array([0.5, -0.5, -math.sqrt(0.5)]),
        position_m=np.array([0.01, -0.02, 0.8]),
        angles=np.array([0.1, 0.2, 0.3]),
        pixels=points[:, :2],
        points_m=points / 1000,
        depth_used=True,
        descriptor=np.empty(0),
    )
    return SimpleNamespace(
        id=face_id,
        track=track,
        intensity={1: 0.0, 12: 2.3456, 25: math.nan},
        active={1: False, 12: True, 25: False},
        confidence={1: 1.0, 12: 0.75, 25: 0.0},
        left={12: 3.0},
        right={12: 1.5},
        calibration=Calibration.FIXED,
    )


def rows(*faces):
    return list(csv.DictReader((HEADER + format_rows(3, 0.1, 1_700_000_000.1, faces)).splitlines()))


def test_cells_have_openfaces_units():
    (row,) = rows(face())
    expected = {
        **{"frame": 3, "face_id": 7, "timestamp": 0.1, "confidence": 0.9, "success": 1, "stamp": 1_700_000_000.1},
        **{"gaze_angle_x": 0.6155, "gaze_angle_y": -0.6155, "pose_Tx": 10, "pose_Ty": -20, "pose_Tz": 800},
        **{"pose_Rx": 0.1, "pose_Rz": 0.3, "x_1": 3, "y_1": 4, "X_67": 201, "Y_67": 202, "Z_67": 203},
        **{"AU01_r": 0, "AU12_r": 2.3456, "left_au12": 3, "right_au12": 1.5, "confidence_au12": 0.75},
    }
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=1e-4, rel=0)
    assert [row[name] for name in ("AU01_c", "AU12_c", "depth_used", "calibration")] == ["0", "1", "1", "fixed"]


def test_eye_0_has_the_gaze_of_the_persons_right_eye(clip):
    (found,) = Analyzer().process_frame(clip[0])
    (row,) = rows(found)
    gazes = [[float(row[f"gaze_{eye}_{axis}"]) for axis in "xyz"] for eye in "01"]
    np.testing.assert_allclose(gazes, eyes_of(found.track).gaze, atol=1e-6)
    assert gazes[0] != gazes[1]


def test_without_a_mesh_both_eyes_have_the_faces_gaze():
    (row,) = rows(face())
    for eye in "01":
        assert [float(row[f"gaze_{eye}_{axis}"]) for axis in "xyz"] == pytest.approx([0.5, -0.5, -0.7071], abs=1e-4)


def openface_rows(*faces):
    return list(csv.DictReader((OPENFACE_HEADER + in_openface_form(format_rows(3, 0.1, 5.1, faces))).splitlines()))


def test_openfaces_form_has_its_columns_in_its_places_and_a_number_in_every_cell():
    (row,), (empty,) = openface_rows(face()), openface_rows()
    places = {"gaze_0_x": 5, "pose_Tx": 293, "x_0": 299, "p_scale": 639, "AU01_r": 679, "AU01_c": 696, "AU45_c": 713}
    assert len(row) == 714 and {name: list(row).index(name) for name in places} == places
    assert all(math.isfinite(float(cell)) for cell in row.values())
    assert [float(row[name]) for name in ("face_id", "AU12_r", "AU12_c", "AU25_r", "Z_67")] == [7, 2.3456, 1, 0, 203]
    assert {name: float(cell) for name, cell in empty.items() if float(cell)} == {"frame": 3, "timestamp": 0.1}


def test_in_openfaces_form_shut_eyes_are_au45_and_a_stretched_mouth_is_au26():
    yawning = face()
    yawning.intensity |= {26: 0.5, 27: 4.0, 43: 5.0, 45: 0.0}
    yawning.active |= {26: False, 27: True, 43: True, 45: False}
    rows = openface_rows(yawning, face())
    assert [float(rows[0][name]) for name in ("AU26_r", "AU26_c", "AU45_r", "AU45_c")] == [4, 1, 5, 1]
    assert float(rows[1]["AU45_r"]) == 0


def test_an_au_that_is_hidden_or_not_in_the_model_has_empty_cells():
    (row,) = rows(face())
    assert [row[name] for name in ("AU25_r", "AU25_c", "AU04_r", "AU04_c", "left_au02")] == [""] * 5


def test_a_frame_without_a_face_has_one_row_without_measurements():
    (row,) = rows()
    assert None not in row.values()
    filled = {name: float(cell) for name, cell in row.items() if cell}
    assert filled == {"frame": 3, "timestamp": 0.1, "success": 0, "stamp": 1_700_000_000.1, "readable": 1}


def test_each_face_has_a_row():
    assert [row["face_id"] for row in rows(face(2), face(0))] == ["2", "0"]


def test_our_own_columns_are_not_taken_for_openfaces():
    taken = [name for name in COLUMNS if "AU" in name or name.endswith(("_r", "_c"))]
    assert taken == [f"AU{au:02}_{kind}" for kind in "rc" for au in AUS]


def test_shared_columns_have_the_names_and_order_of_a_real_openface_file(shared):
    with (shared / "real" / "other" / "openface_2x_expressions.csv").open() as file:
        theirs = next(csv.reader(file, skipinitialspace=True))
    common = [name for name in theirs if name in COLUMNS]
    assert common == [name for name in COLUMNS if name in theirs] and len(common) > 5 * 68 + 40
    assert OPENFACE_HEADER.strip().split(",") == theirs
