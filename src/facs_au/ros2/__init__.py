"""The nodes on ROS 2. Their entry is `facs_au.ros.node`, as on ROS 1."""
