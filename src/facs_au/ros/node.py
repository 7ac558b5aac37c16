"""Starts a node on the ROS that is sourced."""

import sys
from collections.abc import Callable
from functools import partial

from facs_au.live.node import Node
from facs_au.live.runner import Step, live_through, run_steps
from facs_au.ros.version import adapter


def run(name: str, *kinds: type[Step]) -> None:
    """Be the node that runs these steps in order, until ROS shuts down or the recording ends."""
    be_node(name, partial(run_steps, kinds=kinds))


def be_node(name: str, work: Callable[[Node], object]) -> None:
    if status := live_through(adapter().connect(name), work):
        sys.exit(status)
