"""The node `facs_au`, whose parameters hold what ROS 1 keeps on its master: the launch's options and nodes' state."""

import os
from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException

OPTIONS_VARIABLE = "FACS_AU_OPTIONS"  # what check_options has printed


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("facs_au", allow_undeclared_parameters=True)
    node.declare_parameter("options", os.environ.get(OPTIONS_VARIABLE, ""))
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
