"""OpenFace's CSV as an input, and ours in a tool that was made for OpenFace's."""

import csv
from pathlib import Path

import cv2
import numpy as np
import pytest

from facs_au import Analyzer
from facs_au.cli import main
from facs_au.consumers.blendshapes import blendshapes
from facs_au.consumers.driver import DriverMonitor
from facs_au.consumers.drowsiness import Level
from facs_au.sources.openface import Following, open_openface

DEMO_BAG = Path(__file__).resolve().parents[2] / "demo" / "demo.bag"


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The demo's landmarks in OpenFace's form."""
    path = tmp_path_factory.mktemp("openface") / "demo.csv"
    assert main(["run", str(DEMO_BAG), "-o", str(path), "--openface-csv"]) == 0
    return path


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines(), skipinitialspace=True))


def save(rows, path=Path("edited.csv")):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def numbers(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def test_smile_and_parted_lips_follow_openfaces_own_from_its_landmarks_alone(table, shared):
    theirs = rows_of(shared / "real" / "other" / "openface_2x_expressions.csv")
    ours = table(save([{name: cell for name, cell in row.items() if "AU" not in name} for row in theirs]))
    found = numbers(theirs, "success") == 1
    for name in ("frame", "timestamp", "success", "x_30", "Z_8", "pose_Ry"):
        np.testing.assert_allclose(numbers(ours, name)[found], numbers(theirs, name)[found], atol=1e-3)
    assert np.isnan(numbers(ours, "AU12_r")[~found]).all() and not found.all()
    for au in ("AU12", "AU25"):
        intensity, active = numbers(ours, f"{au}_r")[found], numbers(ours, f"{au}_c")[found]
        assert np.corrcoef(intensity, numbers(theirs, f"{au}_r")[found])[0, 1] >= 0.8
        assert active[intensity >= 2].all() and not active[intensity < 0.5].any()


def test_eyes_are_never_called_open_from_its_landmarks(command, sample):
    path, analyzer, monitor = save(rows_of(sample)[:60]), Analyzer("openface"), DriverMonitor()
    for frame in open_openface(path):
        (face,) = analyzer.process_frame(frame)
        state = monitor.process(frame.stamp, [face.track], [face.intensities])
        assert state.level is Level.UNKNOWN and np.isnan([state.closure_left, state.closure_right]).all()
    shapes = blendshapes(face.track, face.intensities).weights
    assert "mouthSmileLeft" in shapes and not {"eyeBlinkLeft", "eyeBlinkRight"} & set(shapes)

    done = command("run", path, "-o", "out.csv", "--events", "events.csv")
    assert done.status == 0 and "degraded: OpenFace's landmarks do not show eye closure" in done.err[0]
    (event,) = rows_of(Path("events.csv"))
    assert (event["kind"], float(event["duration"])) == ("degraded", pytest.approx(frame.stamp, abs=1e-3))


def test_the_first_versions_csv_loads_and_can_calibrate(table, command, shared):
    path = shared / "real" / "other" / "openface_1x_sample.csv"
    assert command("calibrate", path, "-o", "rest.npz").status == 0
    rows = table(path, "--neutral", "rest.npz")
    assert [row["success"] for row in rows] == ["1"] * 100
    assert {row["calibration"] for row in rows} == {"fixed"}
    assert np.median(numbers(rows, "AU02_r")) < 0.5
    assert "another tracker's landmarks" in command("run", DEMO_BAG, "--neutral", "rest.npz", "-o", "-").err[0]


def test_faces_keep_their_ids_by_place_and_absent_frames_come_back(table, sample):
    first = rows_of(sample)[0]
    beside = first | {f"x_{n}": 0.8 * float(first[f"x_{n}"]) + 900 for n in range(68)}
    beside |= {f"y_{n}": 0.8 * float(first[f"y_{n}"]) for n in range(68)}
    frames = [(2, beside), (2, first), (3, first), (3, beside), (5, beside), (30, first)]
    rows = table(save([row | {"frame": frame, "timestamp": (frame - 1) / 25} for frame, row in frames]))
    assert [(int(row["frame"]), row["face_id"]) for row in rows if row["face_id"]] == [
        *((frame, face) for frame in (2, 3) for face in "01"),
        (5, "1"),
        (30, "2"),  # after so long, it may be someone else
    ]
    np.testing.assert_allclose(numbers(rows, "timestamp"), (numbers(rows, "frame") - 1) / 25, atol=1e-6)
    assert len(rows) == 32


def test_a_fit_that_diverged_is_no_face_and_a_cut_file_keeps_its_whole_rows(command, table, sample):
    rows = rows_of(sample)[:4]
    rows[1]["X_3"] = "-nan"
    path = save(rows)
    assert [row["success"] for row in table(path)] == ["1", "0", "1", "1"]
    path.write_bytes(path.read_bytes()[:-1500])
    done = command("run", path, "-o", "out.csv")
    assert done.status == 3 and "line 5" in done.err[0]
    assert len(rows_of(Path("out.csv"))) == 3


def test_a_growing_file_gives_whole_new_rows_and_ends_when_it_is_emptied(sample, tmp_path):
    header, *lines = sample.read_text().splitlines(keepends=True)[:5]
    path = tmp_path / "live.csv"
    path.write_text(header + lines[0])
    # The writer takes a turn after every few looks at the file.
    turns = iter([*[None] * 5, lines[1][:900], *[None] * 5, lines[1][900:] + lines[2], *[None] * 5, ""])

    def writer():
        if (text := next(turns, None)) is not None:
            path.write_text(text and path.read_text() + text)
        return False

    frames = list(open_openface(path, Following(writer, skip_old=True)))
    assert [frame.faces[0].pixels[0, 0] for frame in frames] == pytest.approx(numbers(rows_of(sample), "x_0")[1:3])


def test_what_does_not_fit_is_refused_in_one_line(command, sample):
    flat = save([{name: cell for name, cell in rows_of(sample)[0].items() if not name.startswith("Z_")}])
    for arguments, cause in (
        ((sample, "--model", "default"), "the model is for mediapipe landmarks, and this input gives openface"),
        ((DEMO_BAG, "--model", "openface"), "the model is for openface landmarks"),
        ((flat,), "lacks the columns that OpenFace writes with -3Dfp"),
        ((save([{"frame": 1, "AU12_r": 0}], Path("aus.csv")),), "has no header with OpenFace's landmarks"),
    ):
        done = command("run", *arguments, "-o", "out.csv")
        assert done.status == 1 and len(done.err) == 1 and cause in done.err[0]
        assert not Path("out.csv").exists()


def test_exploface_finds_in_our_csv_the_smiles_that_it_holds(command):
    exploface = pytest.importorskip("exploface")
    assert command("run", DEMO_BAG, "-o", "ours.csv").status == 0
    rows = rows_of(Path("ours.csv"))
    smiling = numbers(rows, "timestamp")[numbers(rows, "AU12_c") == 1]
    found = exploface.get_detections(exploface.get_feature_time_series("ours.csv"))
    smiles = found[found["feature"] == "AU12"]
    assert (smiles["start"].min(), smiles["end"].max()) == pytest.approx((smiling.min(), smiling.max()), abs=0.1)


def test_the_option_for_openfaces_form_leaves_no_cell_empty(table):
    cv2.imwrite("wall.png", np.zeros((48, 64, 3), np.uint8))
    (row,) = table("wall.png", "--openface-csv")
    assert len(row) == 714 and row["success"] == row["AU12_r"] == "0" and all(row.values())
