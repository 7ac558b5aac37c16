"""What the nodes do, on any ROS version. All that they ask of ROS is `node.Node`, which `ros` and `ros2` provide."""
