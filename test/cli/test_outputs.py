"""No output replaces a file of another kind, and a run that is stopped keeps every output so far."""

import os
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from sources.recordings import flat, noise, save, write_video

from facs_au import Analyzer
from facs_au.model import model_path

EXTRAS = ("--events", "events.csv", "--video", "out.mp4", "--plot", "out.png")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


def frames_in(path):
    with av.open(str(path)) as video:
        return sum(1 for _ in video.decode(video=0))


@pytest.mark.parametrize(
    "arguments",
    [
        "run -o a.mp4 b.mp4",
        "run b.mp4 -o photo.jpg",
        "run b.mp4 -o notes.txt",
        "run b.mp4 -o labels.csv",
        "run b.mp4 -o openface.csv",
        "run b.mp4 -o link.csv",
        "run b.mp4 -o new.csv --events openface.csv",
        "run -o new.csv --video a.mp4 b.mp4",
        "run b.mp4 -o new.csv --plot photo.jpg",
        "calibrate b.mp4 -o model.npz",
        "calibrate b.mp4 -o arrays.npz",
        "train b.mp4 -o a.mp4",
    ],
)
def test_a_file_of_another_kind_is_left_alone(command, arguments):
    shutil.copy(write_video(Path("a.mp4"), [flat(0)]), "b.mp4")
    save(Path("photo.jpg"), flat(0))
    Path("notes.txt").write_text("shopping\n")
    Path("labels.csv").write_text("frame,AU12\n1,3\n")
    Path("openface.csv").write_text("frame, face_id, timestamp, confidence, success, gaze_angle_x, AU12_r\n")
    Path("link.csv").symlink_to("a.mp4")
    shutil.copy(model_path("geometry"), "model.npz")
    np.savez("arrays.npz", a=[1])
    before, done = contents(), command(*arguments.split())
    assert done.status == 1 and len(done.err) == 1 and "would be overwritten" in done.err[0]
    assert contents() == before


@pytest.mark.parametrize(
    "outputs", ["-o a.txt --events b.txt --video c.mp4 --plot d.png", "-o a.csv --video c.mkv --plot d.JPG"]
)
def test_each_output_replaces_its_own_kind(command, outputs):
    for length in (2, 3):
        assert command("run", write_video(Path("in.mkv"), [flat(0)] * length), *outputs.split()).status == 0
    assert frames_in(next(Path().glob("c.*"))) == 3 and not list(Path().glob("*partial*"))


@pytest.mark.parametrize(("on_hangup", "status", "frames"), [(signal.SIG_DFL, 130, 3), (signal.SIG_IGN, 0, 6)])
def test_a_closed_terminal_keeps_every_output_and_nohup_goes_on(command, monkeypatch, on_hangup, status, frames):
    def process_tracks(_, stamp, tracks):
        if stamp > 0.1:
            os.kill(os.getpid(), signal.SIGHUP)
        return []

    monkeypatch.setattr(Analyzer, "process_tracks", process_tracks)
    before = signal.signal(signal.SIGHUP, on_hangup)
    try:
        done = command("run", write_video(Path("in.mkv"), [flat(0)] * 6), "-o", "out.csv", *EXTRAS)
    finally:
        signal.signal(signal.SIGHUP, before)
    assert done.status == status and cv2.imread("out.png") is not None
    assert frames_in("out.mp4") == len(Path("out.csv").read_text().splitlines()) - 1 == frames


def test_a_full_disk_leaves_a_video_that_plays_and_names_every_file(command):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    for index in range(60):
        save(Path("in", f"{index}.png"), noise((12, 16, 3), seed=index))
    Path("out.csv").write_text("earlier")
    run = [sys.executable, "-m", "facs_au.cli", "run", "in", "--fps", "2", "-o", "out.csv", *EXTRAS]
    done = subprocess.run(run, capture_output=True, text=True, preexec_fn=limit_files)
    (partial,), last = Path().glob("out.partial-*.csv"), done.stderr.splitlines()[-1]
    assert done.returncode == 3 and "cannot write out.mp4" in last and Path("out.csv").read_text() == "earlier"
    assert all(name in last.partition("are in")[2] for name in (partial.name, *EXTRAS[1::2]))
    with av.open("out.mp4") as video:
        assert next(video.decode(video=0)).time == 0
