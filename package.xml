<?xml version="1.0"?>
<package format="3">
  <name>facs_au</name>
  <version>0.3.0</version>
  <description>FACS action units from a Kinect's RGB-D stream, in real time</description>
  <!-- catkin demands an address; this one is reserved and reaches nobody. -->
  <maintainer email="facs_au@example.invalid">The facs_au project</maintainer>
  <license>MIT</license>

  <buildtool_depend>catkin</buildtool_depend>
  <!-- The Python dependencies stand in pyproject.toml, and the build puts them into a virtual environment. -->
  <buildtool_depend>python3-venv</buildtool_depend>
  <build_depend>message_generation</build_depend>
  <build_export_depend>message_runtime</build_export_depend>

  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>genpy</exec_depend>
  <exec_depend>message_runtime</exec_depend>
  <exec_depend>python3-tk</exec_depend>
  <exec_depend>rosgraph</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>roslaunch</exec_depend>
  <exec_depend>rospy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
</package>
