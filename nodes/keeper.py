"""ROS 2's node `facs_au`, whose parameters hold what ROS 1 keeps on its master: the options and the nodes' state."""

import os
from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException

rclpy.init()
node = rclpy.create_node("facs_au", allow_undeclared_parameters=True)
node.declare_parameter("options", os.environ.get("FACS_AU_OPTIONS", ""))
with suppress(KeyboardInterrupt, ExternalShutdownException):
    rclpy.spin(node)
