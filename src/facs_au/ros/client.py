"""Calls a running pipeline's calibration service, from a program that need not be a node."""

from collections.abc import Callable
from pathlib import Path

from facs_au.errors import FacsAuError
from facs_au.live.range_service import RANGE_SERVICE, guide
from facs_au.live.steps.features import SERVICE, SERVICE_TYPE
from facs_au.ros.version import adapter

_call = adapter().call


def calibrate(action: str, path: str = "") -> str:
    """Do "capture", "freeze", "reset", "save" or "load", and return the node's answer once it is done."""
    return _ask(SERVICE, action, str(Path(path).absolute()) if path else "", "the pipeline")


def calibrate_range(path: Path | None, say: Callable[[str], None]) -> str:
    """Guide the person before the robot through a few faces. It then uses their range, and saves it to `path`."""
    return guide(lambda action, file: _ask(RANGE_SERVICE, action, file, "robot_face.launch"), path, say)


def _ask(service: str, action: str, path: str, server: str) -> str:
    reply = _call(service, SERVICE_TYPE, {"action": action, "path": path})
    if reply is None:
        raise FacsAuError(f"{service} does not answer; is {server} running?")
    if not reply.success:
        raise FacsAuError(reply.message)
    return reply.message
