"""The nodes on ROS 1, and the entry to them on either version."""
