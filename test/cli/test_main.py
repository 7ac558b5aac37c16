import os
import subprocess
import sys

import pytest
from sources.recordings import flat, write_video

import facs_au.cli
from facs_au import Analyzer


def test_help_lists_every_subcommand(command):
    done = command("--help")
    assert done.status == 0 and all(name in done.out for name in facs_au.cli.COMMANDS)


@pytest.mark.parametrize("arguments", [(), ("dance",), ("run", "clip.mp4"), ("calibrate", "--reset", "--freeze")])
def test_misuse_gets_one_line(command, arguments):
    done = command(*arguments)
    assert done.status == 2 and len(done.err) == 1 and "--help" in done.err[0]


def test_a_subcommand_without_its_extra_says_what_to_install(command, tmp_path, monkeypatch):
    (tmp_path / "fit.py").write_text("import sklearn")
    monkeypatch.setattr(facs_au.cli, "__path__", [*facs_au.cli.__path__, str(tmp_path)])
    monkeypatch.setitem(facs_au.cli.COMMANDS, "fit", "fit a model")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    done = command("fit")
    assert done.status == 1
    assert done.err == ["facs-au: `fit` needs sklearn; install it with: pip install 'facs_au[train]'"]


def test_starting_loads_no_reader_no_monitor_no_ros_and_nothing_of_training():
    script = "import sys, facs_au.cli.run, facs_au.cli.calibrate; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"av", "rosbags", "rospy", "tqdm", "facs_au.consumers.driver", *facs_au.cli.EXTRAS} & set(loaded)


@pytest.mark.parametrize(("frame", "status"), [(0, 1), (2, 3)])
def test_an_unexpected_error_takes_one_line_that_leads_to_the_traceback(command, tmp_path, monkeypatch, frame, status):
    monkeypatch.setattr(Analyzer, "process_tracks", lambda _, stamp, tracks: [][: 1 // round(stamp * 25 - frame)])
    video = write_video(tmp_path / "clip.mkv", [flat(0)] * 4)
    done = command("run", video, "-o", "-")
    assert done.status == status and len(done.err) == 1
    assert "ZeroDivisionError" in done.err[0] and "FACS_AU_TRACEBACK=1" in done.err[0]
    monkeypatch.setenv("FACS_AU_TRACEBACK", "1")
    assert command("run", video, "-o", "-").err[0].startswith("Traceback")


# Python loads this at its start, in the batch's workers too.
NO_POSIX = """
import os, signal, sys
import multiprocessing.popen_spawn_posix  # how this system spawns; it has loaded what it needs
for name in ("SIGPIPE", "SIGHUP", "SIGKILL", "SIGALRM", "SIGUSR1", "SIGCHLD", "alarm"):
    delattr(signal, name)
for name in ("fork", "forkpty", "killpg", "mkfifo", "fchmod", "chown", "sched_getaffinity"):
    delattr(os, name)
sys.modules.update(dict.fromkeys(("fcntl", "grp", "pwd", "resource", "termios")))
open(f"started-{os.getpid()}", "w").close()
"""


def test_run_batch_and_calibrate_need_nothing_that_windows_or_macos_lacks(rgbd, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(NO_POSIX)
    write_video(tmp_path / "clip.mkv", [flat(0)] * 2)
    (tmp_path / "out.csv").write_text("earlier")
    script = """if True:
        from facs_au.cli import main
        assert main("calibrate rgb -o me.npz".split()) == 0
        assert main("run rgb --neutral me.npz -o out.csv --video out.mp4 --plot out.png --events e.csv".split()) == 0
        assert main("batch rgb clip.mkv -o out --jobs 2".split()) == 0
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env={**os.environ, "PYTHONPATH": "site"}, check=True)
    assert len(list(tmp_path.glob("started-*"))) >= 3 and len(list(tmp_path.glob("out/*-*.csv"))) == 2
