"""What `run`, `batch` and `calibrate` offer on request."""

import csv
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from pytest import approx

from facs_au import Analyzer, FacsAuError, Frame, to_dataframe
from facs_au.consumers import face_range
from facs_au.consumers.expression import EXPRESSIONS
from facs_au.consumers.face_range import FaceRange
from facs_au.output.aligned import SIZE, aligned_crop
from facs_au.output.table import COLUMNS
from facs_au.sources import capture

FLAGS = ("--expression", "--probabilities", "--blendshapes", "--eye-landmarks")


@pytest.fixture
def take(clip, tmp_path):
    """A folder: at rest, smiling, and an empty room."""
    (folder := tmp_path / "take").mkdir()
    for number, image in enumerate([clip[index].image for index in (0, 4, 8, 36, 48, 52)] + [0 * clip[0].image]):
        cv2.imwrite(str(folder / f"{number}.bmp"), image)
    return folder


def read(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_optional_columns_follow_the_others_and_are_empty_without_a_face(table, take):
    plain, full = table(take), table(take, *FLAGS)
    assert tuple(plain[0]) == COLUMNS and [dict(list(row.items())[: len(COLUMNS)]) for row in full] == plain
    rest, smile, nobody = full[0], full[5], full[6]
    assert (rest["expression"], smile["expression"]) == ("neutral", "happiness")
    assert sum(float(smile[f"expression_{name}"]) for name in EXPRESSIONS) == approx(1, abs=1e-3)
    assert float(rest["probability_au12"]) < 0.5 < float(smile["probability_au12"])
    assert float(smile["mouthSmileLeft"]) == approx(float(smile["left_au12"]) / 5, abs=1e-3)
    assert set(list(nobody.values())[len(COLUMNS) :]) == {""}
    assert not [name for name in list(rest)[len(COLUMNS) :] if "AU" in name or "_r" in name or "_c" in name]
    for side, corners in (("right", (36, 39)), ("left", (45, 42))):
        for axis in "xyXYZ":
            outer, inner = (float(rest[f"{axis}_{point}"]) for point in corners)
            assert [float(rest[f"{side}_lid{point}_{axis}"]) for point in (0, 8)] == approx([outer, inner], abs=2.5)
            assert float(rest[f"{side}_iris0_{axis}"]) == approx((outer + inner) / 2, abs=6)


def test_the_dataframe_is_the_csv(command, take):
    import pandas

    assert command("run", take, "--expression", "-o", "take.csv").status == 0
    pandas.testing.assert_frame_equal(to_dataframe(take, columns=["expression"]), pandas.read_csv("take.csv"))


def test_the_dataframe_says_what_is_missing(take, monkeypatch):
    with pytest.raises(FacsAuError, match="no columns 'emotion'; choose from expression"):
        to_dataframe(take, columns="emotion")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(FacsAuError, match="pip install pandas"):
        to_dataframe(take)


def test_aligned_faces_are_written_once_and_privately(command, take):
    assert command("run", take, "--aligned", "faces", "-o", "a.csv").status == 0
    assert sorted(path.name for path in Path("faces").iterdir()) == [f"frame00000{n}_face0.png" for n in range(1, 7)]
    assert Path("faces").stat().st_mode & 0o777 == 0o700
    again = command("run", take, "--aligned", "faces", "-o", "b.csv")
    assert again.status == 1 and "not empty" in again.err[0] and not Path("b.csv").exists()


def test_an_aligned_face_is_the_same_however_the_camera_is_held(clip):
    turned = cv2.warpAffine(clip[0].image, cv2.getRotationMatrix2D((320, 240), 20, 2.5), (640, 640))
    frames = Frame(clip[0].image, 0), Frame(turned[..., ::-1].copy(), 0, rgb=True)
    first, second = (aligned_crop(frame, Analyzer().process_frame(frame)[0].track) for frame in frames)
    assert first.shape == (SIZE, SIZE, 3) and cv2.absdiff(first, second)[40:-40, 40:-40].mean() < 5


def test_a_batchs_summary_agrees_with_its_csvs_and_outlasts_a_rerun(command, take):
    for _ in range(2):
        assert command("batch", take, take / "6.bmp", "-o", "out", "--fps", 10, "--jobs", 1).status == 0
        face, nobody = read("out/summary.csv")
        rows = read(Path("out", face["csv"]))[:6]
        assert (face["input"], face["face_id"], face["frames"], face["time_in_view"]) == (str(take), "0", "6", "0.600")
        assert float(face["mean_au12"]) == approx(np.mean([float(row["AU12_r"]) for row in rows]), abs=1e-3)
        assert float(face["share_active_au12"]) == approx(np.mean([int(row["AU12_c"]) for row in rows]), abs=1e-3)
        assert face["episodes_au12"] == "1"
        assert (nobody["face_id"], nobody["frames"], nobody["mean_au12"], nobody["episodes_au12"]) == ("", "0", "", "")


def test_a_range_from_a_recording_stretches_the_faces_that_it_holds(command, clip, tmp_path):
    for number, frame in enumerate(clip[:66:3]):
        cv2.imwrite(str(tmp_path / f"{number}.bmp"), frame.image)
    done = command("calibrate", tmp_path, "--fps", 10, "--range", "-o", "me.yaml")
    assert done.status == 0 and "full travel for: smile" in done.out
    spans = FaceRange.load("me.yaml").spans
    assert spans["AU12_left"][0] < 0.1 and 0.3 < spans["AU12_left"][1] < 0.9 and "AU04" not in spans


def test_a_camera_is_guided_through_the_faces_and_then_let_go(command, clip, monkeypatch):
    images, ticks = cycle(clip[index].image for index in (0, 4, 8, 36, 48, 52, 56, 70)), iter(np.arange(0, 9, 0.25))
    camera = SimpleNamespace(isOpened=lambda: True, set=min, read=lambda: (True, next(images)), release=lambda: None)
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: camera)
    monkeypatch.setattr(capture, "time", SimpleNamespace(time=lambda: 0.0, monotonic=lambda: next(ticks)))
    monkeypatch.setattr(face_range, "POSES", face_range.POSES[:1])
    done = command("calibrate", 0, "--range", "-o", "me.yaml")
    assert done.err == ["facs-au: relax your face", "facs-au: 1/1: smile as widely as you can"]
    assert done.status == 0 and "AU12" in FaceRange.load("me.yaml").spans


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("run take", 2, "-o/--output, or --show"),
        ("run take --show", 1, "--show needs"),
        ("run take -o a.csv --openface-csv --eye-landmarks", 1, "not those of --eye-landmarks"),
        ("calibrate", 2, "give INPUT"),
        ("calibrate --range --reset", 2, "does not go with"),
        ("calibrate take --range", 1, "needs -o"),
        ("calibrate take --range -o me.npz", 1, "ends in .yaml"),
    ],
)
def test_what_cannot_be_done_is_said_in_a_line(command, take, monkeypatch, arguments, status, cause):
    monkeypatch.delenv("DISPLAY", raising=False)
    done = command(*arguments.split())
    assert done.status == status and len(done.err) == 1 and cause in done.err[0]


WATCHER = """
import sys, tkinter, types, cv2
from facs_au.cli import main

image = cv2.imread(sys.argv[1])
camera = types.SimpleNamespace(isOpened=lambda: True, set=min, read=lambda: (True, image), release=lambda: None)
cv2.VideoCapture, update, seen = lambda number: camera, tkinter.Tk.update, []

def look(root):
    update(root)
    seen.append(root.tk.call(root.winfo_children()[0]["image"], "get", 320, 380))
    if len(seen) == 5:
        print(root.winfo_width(), root.winfo_height(), *seen[-1])
        root.tk.call(root.protocol("WM_DELETE_WINDOW"))

tkinter.Tk.update = look
sys.exit(main(["run", "0", "--show", *sys.argv[2:]]))
"""


@pytest.mark.parametrize("output", [(), ("-o", "out.csv")])
def test_a_webcam_is_shown_until_its_window_is_closed(take, clip, output):
    watch = ["xvfb-run", "-a", sys.executable, "-c", WATCHER, take / "0.bmp", *output]
    done = subprocess.run(watch, cwd=take.parent, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert list(map(int, done.stdout.split())) == [960, 480, *clip[0].image[380, 320, ::-1]]
    assert [len(read(path)) for path in take.parent.glob("*.csv")] == [5] * bool(output)
