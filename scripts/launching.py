"""Starts launch files on a loopback master of their own, for the demo, the tests and the benchmarks."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rosgraph

from facs_au.errors import FacsAuError

START_S = 60.0


class Process:
    """A command with its output kept aside. Leaving the `with` block interrupts it, as Ctrl-C would."""

    def __init__(self, *command: str, cwd: Path | None = None) -> None:
        handle, name = tempfile.mkstemp(suffix=".log", dir=os.environ["ROS_HOME"])
        self._log = Path(name)
        environment = {**os.environ, "PYTHONUNBUFFERED": "1"}
        self.popen = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=handle, stderr=handle, cwd=cwd, env=environment
        )
        os.close(handle)

    @property
    def running(self) -> bool:
        return self.popen.poll() is None

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.popen.send_signal(signal.SIGINT)
        self.popen.wait()


def launch(file: str, *, cwd: Path | None = None, **arguments: object) -> Process:
    """`roslaunch facs_au FILE NAME:=VALUE...`"""
    pairs = (f"{name}:={value}" for name, value in arguments.items())
    return Process("roslaunch", "--skip-log-check", "--disable-title", "facs_au", file, *pairs, cwd=cwd)


@contextmanager
def private_master() -> Iterator[None]:
    """Run roscore on a free loopback port with a scratch ROS_HOME, and point this process's environment at it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    before = dict(os.environ)
    try:
        with tempfile.TemporaryDirectory(prefix="facs_au_ros_") as home:
            for name in ("ROS_HOSTNAME", "ROS_NAMESPACE", "ROS_LOG_DIR"):
                os.environ.pop(name, None)
            os.environ.update(ROS_MASTER_URI=f"http://127.0.0.1:{port}", ROS_IP="127.0.0.1", ROS_HOME=home)
            with Process("roscore", "--port", str(port)) as core:
                _wait_for(core)
                yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _wait_for(core: Process) -> None:
    deadline = time.monotonic() + START_S
    while not (rosgraph.is_master_online() and rosgraph.Master("/facs_au").hasParam("/run_id")):
        if not core.running or time.monotonic() > deadline:
            raise FacsAuError(f"roscore did not start: {' '.join(core.output.split())}")
        time.sleep(0.1)
