import csv
from types import SimpleNamespace

import pytest
from sources.recordings import save

from facs_au.cli import main


@pytest.fixture
def command(capfd, tmp_path, monkeypatch):
    """Runs `facs-au` in this process, in an empty folder. The result has `status`, `out`, and `err` as lines."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err.splitlines())

    return run


@pytest.fixture
def table(command):
    """The rows of a `facs-au run` that must succeed."""

    def run(*arguments):
        done = command("run", *arguments, "-o", "-")
        assert done.status == 0, done.err
        return list(csv.DictReader(done.out.splitlines()))

    return run


@pytest.fixture
def rgbd(clip, tmp_path):
    """Six of the demo's RGB-D frames, from rest to a smile, as files 050 to 055, and the options that go with them."""
    for number, frame in enumerate(clip[:48:8], 50):
        save(tmp_path / "rgb" / f"{number:03}.jpg", frame.image[..., ::-1] if frame.rgb else frame.image)
        save(tmp_path / "depth" / f"{number:03}.png", frame.depth)
    return tmp_path / "rgb", "--depth", tmp_path / "depth", "--intrinsics", "520,520,319.5,239.5"
