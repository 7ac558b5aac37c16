import json
import subprocess
import sys
from pathlib import Path

import pytest

from facs_au.live.check import check, tried_options
from facs_au.live.options import Options

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("video=missing.mp4", "missing.mp4"),
        ("video=notes.txt", "notes.txt"),
        ("bag=empty.bag", "empty.bag"),
        ("bag=empty.bag video=notes.txt", "not both"),
        ("video=notes.txt camera=kinect2", "a video has none"),
        ("model=notes.txt", "notes.txt"),
        ("settings=missing.yaml", "missing.yaml"),
        ("neutral=notes.txt", "notes.txt"),
        ("range=notes.txt", "notes.txt is not a face range"),
        ("camera=kinect3", "kinect2"),
        ("rgb=none", "not rgb"),
        ("depth=/camera,depth", "/camera,depth"),
        ("aus=3", "no AU 3"),
        ("aus=smile", "smile"),
        ("speed=-1", "speed"),
    ],
)
def test_a_bad_argument_gets_one_line(arguments, named, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("no recording")
    Path("empty.bag").touch()
    assert check(arguments.split(), tried_options) == 1
    printed = capsys.readouterr()
    assert not printed.out
    assert len(printed.err.splitlines()) == 1
    assert named in printed.err


def test_missing_face_networks_are_told_before_any_node_starts(tmp_path, monkeypatch):
    monkeypatch.setenv("FACS_AU_MODELS", str(tmp_path))
    done = subprocess.run([sys.executable, ROOT / "nodes" / "check_options.py"], capture_output=True, text=True)
    assert done.returncode == 1
    assert ["FACS_AU_MODELS" in line for line in done.stderr.splitlines()] == [True]


def test_files_reach_the_nodes_by_absolute_path_and_bundled_models_by_name(monkeypatch, capsys):
    demo_bag = ROOT / "demo" / "demo.bag"
    monkeypatch.chdir(demo_bag.parent)
    assert check([f"bag={demo_bag.name}", "model=default", "video="], tried_options) == 0
    assert Options.parse(json.loads(capsys.readouterr().out)) == Options(bag=str(demo_bag), model="default")


@pytest.mark.parametrize("aus", ["6,12", "6 12", "[6, 12]", "AU06,AU12", [6, 12]])
def test_aus_are_read_as_people_write_them(aus):
    assert Options.parse({"aus": aus}).chosen_aus() == (6, 12)


@pytest.mark.parametrize("rgb", ["/head/image_raw", "/head/image_raw/compressed"])
def test_camera_info_is_looked_for_beside_a_named_image(rgb):
    topics = Options(rgb=rgb, depth="none").camera_topics()
    assert (topics.rgb, topics.depth, topics.camera_info) == ((rgb,), (), ("/head/camera_info",))
