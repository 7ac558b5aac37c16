"""Calls a running pipeline's calibration service, from a program that need not be a node."""

from pathlib import Path

from facs_au.errors import FacsAuError
from facs_au.live.steps.features import SERVICE, SERVICE_TYPE
from facs_au.ros.adapter import call


def calibrate(action: str, path: str = "") -> str:
    """Do "capture", "freeze", "reset", "save" or "load", and return the node's answer once it is done."""
    reply = call(SERVICE, SERVICE_TYPE, {"action": action, "path": str(Path(path).absolute()) if path else ""})
    if reply is None:
        raise FacsAuError(f"{SERVICE} does not answer; is the pipeline running?")
    if not reply.success:
        raise FacsAuError(reply.message)
    return reply.message
