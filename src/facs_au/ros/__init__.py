"""The ROS nodes: thin shells over the stages, and the only place that imports rospy."""
