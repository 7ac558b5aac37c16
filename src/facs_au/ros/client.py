"""Calls a running pipeline's calibration service, from a program that need not be a node."""

from pathlib import Path

import rosgraph
import rospy

from facs_au.errors import FacsAuError
from facs_au.srv import Calibrate

SERVICE = "facs_au/calibrate"


def calibrate(action: str, path: str = "") -> str:
    """Do "capture", "freeze", "reset", "save" or "load", and return the node's answer once it is done."""
    if not rosgraph.is_master_online():
        raise FacsAuError(f"no ROS master answers at {rosgraph.get_master_uri()}; start the pipeline first")
    try:
        reply = rospy.ServiceProxy(SERVICE, Calibrate)(action, str(Path(path).absolute()) if path else "")
    except (rospy.ServiceException, rospy.exceptions.TransportException) as error:
        raise FacsAuError(f"{rospy.resolve_name(SERVICE)} does not answer; is the pipeline running?") from error
    if not reply.success:
        raise FacsAuError(reply.message)
    return reply.message
