import csv
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from sources.recordings import cut, flat, save, write_video

import facs_au.cli.batch
from facs_au.cli.batch.inputs import recordings_in
from facs_au.common.parallel import Finished
from facs_au.errors import FacsAuError
from facs_au.model import Model, model_path

DEMO = Path(__file__).resolve().parents[2] / "demo" / "demo.bag"


def clip(path, frames=3):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, [flat(index) for index in range(frames)])


def index(folder):
    with (folder / "index.csv").open(encoding="utf-8") as file:
        return {Path(row["input"]): row for row in csv.DictReader(file)}


@pytest.fixture
def worked_on(monkeypatch):
    """Runs a batch's jobs in this process, for tests of what is scheduled rather than how. Lists their recordings."""
    recordings = []

    def run_each(work, jobs, title, /, **_):
        for position, job in enumerate(jobs):
            recordings.append(job.recording)
            try:
                yield Finished(position, work(job))
            except FacsAuError as error:
                yield Finished(position, error=error)

    monkeypatch.setattr(facs_au.cli.batch, "run_each", run_each)
    return recordings


def test_bad_files_stop_nothing_and_the_rest_equal_the_output_of_run(command, tmp_path):
    first, second = clip(tmp_path / "mon" / "Zoë 1.mkv"), clip(tmp_path / "tue" / "Zoë 1.mkv", 5)
    short, text = cut(Path(shutil.copy(DEMO, tmp_path / "tue")), 0.1), tmp_path / "mon" / "text.mp4"
    text.write_text("shopping")
    save(tmp_path / "stills" / "1.png", flat(0))
    (tmp_path / "stills" / "2.png").write_text("shopping")
    done = command("batch", "mon", "tue", "stills", "missing.mp4", "-o", "out", "--jobs", 1)

    rows = index(tmp_path / "out")
    assert done.status == 3 and done.err[-1].startswith("facs-au: 3 done, 1 incomplete, 2 failed, 0 skipped")
    assert {path for path in rows if rows[path]["status"] == "failed"} == {text, tmp_path / "missing.mp4"}
    assert rows[short]["csv"].endswith(".partial.csv") and int(rows[short]["with_face"]) > 0
    for cause in ("text.mp4 is not a video", "demo.bag is cut off", "No such file", "stills: frame 2 is skipped"):
        assert sum(cause in line for line in done.err) == 1
    for path in (first, second, short, tmp_path / "stills"):
        assert (tmp_path / "out" / rows[path]["csv"]).read_text() == command("run", path, "-o", "-").out


def test_a_cluster_finishes_the_recording_of_a_worker_that_is_killed(command, tmp_path):
    bags = [Path(shutil.copy(DEMO, tmp_path / name)) for name in ("a.bag", "b.bag")]
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with ExitStack() as stack:
        address = stack.enter_context(LocalCluster(n_workers=0, **local)).scheduler_address
        worker = ["worker", address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny", "--no-dashboard"]
        workers = [subprocess.Popen([sys.executable, "-m", "dask", *worker], cwd=DEMO.parent) for _ in range(2)]
        for process in workers:
            stack.callback(process.wait)
            stack.callback(process.kill)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

        def kill_the_first_part_way():
            while not ended:
                for file in psutil.Process(workers[0].pid).open_files():
                    if file.path.endswith(".csv") and file.position:
                        workers[0].kill()
                        workers[0].wait()
                        return Path(file.path).exists()
                time.sleep(0.01)

        ended = False
        killed_while_writing = stack.enter_context(ThreadPoolExecutor()).submit(kill_the_first_part_way)
        try:
            done = command("batch", "a.bag", "b.bag", "-o", "out", "--scheduler", address)
        finally:
            ended = True
    assert killed_while_writing.result() and workers[0].returncode == -signal.SIGKILL
    assert done.status == 0
    rows, expected = index(tmp_path / "out"), command("run", DEMO, "-o", "-").out
    assert [(tmp_path / "out" / rows[bag]["csv"]).read_text() == expected for bag in bags] == [True, True]
    assert len(list((tmp_path / "out").rglob("*.csv"))) == 4  # with index and summary; the dead worker's rows are gone


@pytest.fixture
def finished(command, tmp_path, worked_on):
    """A batch of one clip that is done, with files of its own for the model and the settings."""
    video = clip(tmp_path / "clip.mkv")
    shutil.copy(model_path("default"), "model.npz")
    Path("settings.yaml").write_text("landmarks: {max_faces: 2}")
    arguments = ["batch", "clip.mkv", "-o", "out", "--model", "model.npz", "--settings", "settings.yaml"]
    assert command(*arguments).status == 0
    worked_on.clear()
    return SimpleNamespace(video=video, arguments=arguments, csv=Path("out", index(Path("out"))[video]["csv"]))


def test_what_is_done_is_skipped_however_it_is_named(command, finished, worked_on, tmp_path):
    Path("settings.yaml").write_text("landmarks: {max_faces: 2}  # the same values")
    other = clip(tmp_path / "other" / "clip.mkv")
    done = command("batch", "other/../clip.mkv", other, *finished.arguments[1:])
    assert done.status == 0 and "1 skipped" in done.err[-1] and worked_on == [other]
    assert len({row["csv"] for row in index(tmp_path / "out").values()}) == 2


def retrain(path):
    model = Model.load(path)
    model.parts["intensity"]["spare"] = np.zeros(1)
    model.save(path)


CHANGES = {
    "input": lambda batch: clip(batch.video, 4),
    "input of the same size": lambda batch: os.utime(batch.video, (0, 0)),
    "model": lambda _: retrain(Path("model.npz")),
    "settings": lambda _: Path("settings.yaml").write_text("landmarks: {max_faces: 1}"),
    "option": lambda batch: batch.arguments.append("--stills"),
    "force": lambda batch: batch.arguments.append("--force"),
    "csv cut off": lambda batch: cut(batch.csv, 0.5),
    "csv deleted": lambda batch: batch.csv.unlink(),
    "note damaged": lambda _: cut(next(Path("out/.batch").glob("*.json")), 0.5),
}


@pytest.mark.parametrize("change", CHANGES)
def test_nothing_stale_counts_as_done(command, finished, worked_on, change):
    CHANGES[change](finished)
    assert command(*finished.arguments).status == 0
    assert worked_on == [finished.video] and finished.csv.read_text().endswith("\n")


def test_a_cut_off_recording_replaces_no_whole_csv_and_is_tried_again(command, tmp_path, worked_on):
    video = clip(tmp_path / "clip.mkv", 200)
    command("batch", video, "-o", "out")
    whole = tmp_path / "out" / index(tmp_path / "out")[video]["csv"]
    before = whole.read_text()
    cut(video, 0.3)
    assert [command("batch", video, "-o", "out").status for _ in range(2)] == [3, 3]
    assert len(worked_on) == 3 and whole.read_text() == before


def test_a_folder_stands_for_its_videos_and_bags_unless_it_is_a_recording(tmp_path):
    names = "day/10.MP4", "day/2.bag", "day/notes.txt", "day/._2.mp4", "ros2/0.mcap", "ros2/1.mcap", "frames/1.png"
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "day" / "loop").symlink_to(tmp_path)
    found = recordings_in([str(tmp_path), str(tmp_path / "frames"), str(tmp_path / "ros2")])
    assert found == [tmp_path / name for name in ("day/2.bag", "day/10.MP4", "ros2", "frames")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--model", "none.npz"), "cannot read the model"),
        (("--neutral", "none.png"), "none.png: No such file"),
        (("--depth", "."), "--depth belongs to one recording"),
        (("-o", "a.mkv"), "cannot make the folder"),
        (("-o", "."), "index.csv is not from a batch"),
        (("--scheduler", "nonsense://127.0.0.1:1"), "no Dask scheduler answers"),
    ],
)
def test_a_fault_of_the_whole_batch_gets_one_line(command, tmp_path, arguments, cause):
    (tmp_path / "index.csv").touch()
    done = command("batch", clip(tmp_path / "a.mkv"), clip(tmp_path / "b.mkv"), "-o", "out", *arguments)
    assert done.status == 1 and len(done.err) == 1 and cause in done.err[0]


def test_no_cell_of_the_index_is_a_formula_and_each_csv_is_still_found(command, tmp_path, worked_on):
    formula, plain = clip(tmp_path / "=1+1.mkv"), clip(tmp_path / "plain.mkv")
    command("batch", formula, "-o", "out")
    command("batch", plain, "-o", "out", "--camera", "kinect1")
    rows = index(tmp_path / "out")
    assert rows[formula]["csv"].startswith("./=1+1-") and (tmp_path / "out" / rows[formula]["csv"]).is_file()
    assert rows[plain]["problem"].startswith("'--camera")


def test_thumbnails_hide_no_video_and_what_is_passed_over_is_named(command, tmp_path, worked_on):
    videos = [clip(tmp_path / "in" / name) for name in ("a.mkv", "b.M2TS.mkv")]
    videos[1] = videos[1].rename(videos[1].with_suffix(""))
    videos.append(write_video(tmp_path / "in" / "c.gif", [flat(0), flat(200)], codec="gif", layout="rgb8"))
    videos.append(write_video(tmp_path / "in" / "d.mxf", [flat(0)] * 3, codec="mpeg2video"))
    for name in ("Folder.jpg", "a.jpg", "photos/1.png"):
        save(tmp_path / "in" / name, flat(0))
    for _ in range(2):
        done = command("batch", "in", "-o", "in/out")
        assert done.status == 0 and worked_on == videos
        assert all(part in done.err[0] for part in ("passed over 3", "Folder.jpg", "a.jpg", "photos/1.png"))


def test_frames_and_a_ros2_bag_hide_no_video_beside_them(tmp_path):
    for name in ("1.png", "2.png", "3.png", "4.png", "5.png", "preview.mp4", "ros2/0.mcap", "ros2/b.ts"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert recordings_in([str(tmp_path)]) == [tmp_path / each for each in ("", "preview.mp4", "ros2", "ros2/b.ts")]


def test_events_are_those_of_run_and_are_made_again_when_they_are_lost(command, worked_on, tmp_path):
    video = clip(tmp_path / "drive.mkv", 40)
    assert command("batch", video, "-o", "out").status == 0
    assert not list(tmp_path.glob("out/*.events.csv"))
    for _ in range(2):
        assert command("batch", video, "-o", "out", "--events").status == 0
    (events,) = tmp_path.glob("out/drive-*.events.csv")
    command("run", video, "-o", "one.csv", "--events", "events.csv")
    assert events.read_text() == Path("events.csv").read_text() and "degraded" in events.read_text()
    events.unlink()
    command("batch", video, "-o", "out", "--events")
    assert events.exists() and len(worked_on) == 3
    assert "--stills" in command("batch", video, "-o", "out", "--events", "--stills").err[0]
