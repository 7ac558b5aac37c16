<?xml version="1.0"?>
<package format="3">
  <name>facs_au</name>
  <version>0.5.0</version>
  <description>FACS action units from a Kinect's RGB-D stream, in real time</description>
  <!-- catkin demands an address; this one is reserved and reaches nobody. -->
  <maintainer email="facs_au@example.invalid">The facs_au project</maintainer>
  <license>MIT</license>

  <!-- The Python dependencies stand in pyproject.toml, and the build puts them into a virtual environment. -->
  <buildtool_depend>python3-venv</buildtool_depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>python3-tk</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <buildtool_depend condition="$ROS_VERSION != 2">catkin</buildtool_depend>
  <build_depend condition="$ROS_VERSION != 2">message_generation</build_depend>
  <build_export_depend condition="$ROS_VERSION != 2">message_runtime</build_export_depend>
  <exec_depend condition="$ROS_VERSION != 2">genpy</exec_depend>
  <exec_depend condition="$ROS_VERSION != 2">message_runtime</exec_depend>
  <exec_depend condition="$ROS_VERSION != 2">rosgraph</exec_depend>
  <exec_depend condition="$ROS_VERSION != 2">roslaunch</exec_depend>
  <exec_depend condition="$ROS_VERSION != 2">rospy</exec_depend>

  <buildtool_depend condition="$ROS_VERSION == 2">ament_cmake</buildtool_depend>
  <buildtool_depend condition="$ROS_VERSION == 2">rosidl_default_generators</buildtool_depend>
  <depend condition="$ROS_VERSION == 2">builtin_interfaces</depend>
  <exec_depend condition="$ROS_VERSION == 2">launch_ros</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">launch_xml</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rcl_interfaces</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rclpy</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">ros2launch</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rosidl_default_runtime</exec_depend>
  <member_of_group condition="$ROS_VERSION == 2">rosidl_interface_packages</member_of_group>

  <export>
    <build_type condition="$ROS_VERSION != 2">catkin</build_type>
    <build_type condition="$ROS_VERSION == 2">ament_cmake</build_type>
  </export>
</package>
