"""What a node leaves for its successor, should it be killed and respawn."""

import os
from typing import Any

import rospy

from facs_au.ros.options import NAMESPACE

LAUNCH_VARIABLE = "FACS_AU_LAUNCH"  # a name that the launch file makes up anew on each start


def _parameter(name: str) -> str | None:
    """It lives in the master's memory and never on disk. The next launch overwrites all of `NAMESPACE`."""
    launch = os.environ.get(LAUNCH_VARIABLE)
    return f"{NAMESPACE}/{launch}/{name}" if launch else None


def keep(name: str, value: int | bytes) -> None:
    if parameter := _parameter(name):
        rospy.set_param(parameter, value)


def recall(name: str) -> Any:
    """What a node of this launch has kept under that name, or None."""
    parameter = _parameter(name)
    value = rospy.get_param(parameter, None) if parameter else None
    return getattr(value, "data", value)  # XML-RPC wraps bytes
