import csv
from types import SimpleNamespace

import pytest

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
def mannequin(shared, tmp_path):
    """Six real RGB-D frames around the frontal one, 052, and the options that go with them."""
    for part, suffix in (("rgb", "jpg"), ("depth", "png")):
        (tmp_path / part).mkdir()
        for name in (f"{index:03}.{suffix}" for index in range(50, 56)):
            (tmp_path / part / name).write_bytes((shared / "real" / "mannequin" / part / name).read_bytes())
    return tmp_path / "rgb", "--depth", tmp_path / "depth", "--intrinsics", "300,300,119.5,159.5"
