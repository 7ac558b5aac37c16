import subprocess
import sys

import pytest

import facs_au.cli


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


def test_starting_loads_no_reader_no_consumer_no_ros_and_nothing_of_training():
    script = "import sys, facs_au.cli.run, facs_au.cli.calibrate; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"av", "rosbags", "rospy", "tqdm", "facs_au.consumers", *facs_au.cli.EXTRAS} & set(loaded)
