"""Starts launch files on a loopback ROS of their own, of either version, for the demo, tests and benchmarks."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from facs_au.errors import FacsAuError

START_S = 60.0
_USERS_OWN = ("ROS_HOSTNAME", "ROS_NAMESPACE", "ROS_LOG_DIR", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
VERSION = 2 if os.environ.get("ROS_VERSION") == "2" else 1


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


def launch_command(file: str, **arguments: object) -> list[str]:
    """file: as ROS 1 names it."""
    pairs = [f"{name}:={value}" for name, value in arguments.items()]
    if VERSION == 1:
        return ["roslaunch", "--skip-log-check", "--disable-title", "facs_au", file, *pairs]
    if shutil.which("ros2"):
        return ["ros2", "launch", "--noninteractive", "facs_au", f"{file}.xml", *pairs]
    return [sys.executable, str(Path(__file__).resolve().with_name("ros2") / "launch.py"), f"{file}.xml", *pairs]


def launch(file: str, *, cwd: Path | None = None, **arguments: object) -> Process:
    return Process(*launch_command(file, **arguments), cwd=cwd)


def run_node(executable: str, name: str, remap: dict[str, str] | None = None, **parameters: object) -> Process:
    """As `rosrun` or `ros2 run` would."""
    pairs = [f"{old}:={new}" for old, new in (remap or {}).items()]
    if VERSION == 1:
        private = (f"_{key}:={value}" for key, value in parameters.items())
        return Process("rosrun", "facs_au", executable, f"__name:={name}", *pairs, *private)
    from ament_index_python import get_package_prefix

    words = [word for pair in (f"__node:={name}", *pairs) for word in ("-r", pair)]
    words += [word for key, value in parameters.items() for word in ("-p", f"{key}:={value}")]
    return Process(f"{get_package_prefix('facs_au')}/lib/facs_au/{executable}", "--ros-args", *words)


@contextmanager
def private_environment() -> Iterator[None]:
    """Point this process's environment at a scratch ROS_HOME, and at a master's port or a domain on loopback."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    before = dict(os.environ)
    try:
        with tempfile.TemporaryDirectory(prefix="facs_au_ros_") as home:
            for name in before:
                if name in _USERS_OWN or name.startswith(("FASTDDS_", "FASTRTPS_", "CYCLONEDDS_")):
                    del os.environ[name]
            os.environ.update(ROS_MASTER_URI=f"http://127.0.0.1:{port}", ROS_IP="127.0.0.1", ROS_HOME=home)
            os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID=str(random.randint(30, 100)))
            if os.environ.get("ROS_DISTRO") == "humble":  # which knows no discovery range
                os.environ["ROS_LOCALHOST_ONLY"] = "1"
            yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def roscore() -> Iterator[None]:
    import rosgraph

    with Process("roscore", "--port", os.environ["ROS_MASTER_URI"].rpartition(":")[2]) as core:
        deadline = time.monotonic() + START_S
        while not (rosgraph.is_master_online() and rosgraph.Master("/facs_au").hasParam("/run_id")):
            if not core.running or time.monotonic() > deadline:
                raise FacsAuError(f"roscore did not start: {' '.join(core.output.split())}")
            time.sleep(0.1)
        yield


@contextmanager
def private_ros() -> Iterator[None]:
    with private_environment(), roscore() if VERSION == 1 else nullcontext():
        yield
