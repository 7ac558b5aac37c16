"""Chooses the adapter for the ROS that is sourced."""

import os
from importlib import import_module
from typing import Any


def adapter() -> Any:
    """A module with `connect(name)`, which gives a `live.node.Node`, and `call(service, kind, request)`."""
    return import_module("facs_au.ros2.adapter" if os.environ.get("ROS_VERSION") == "2" else "facs_au.ros.adapter")
