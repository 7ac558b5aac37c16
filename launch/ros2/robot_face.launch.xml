<launch>
  <!-- The pipeline and the robot face. Takes every argument of pipeline.launch.xml too. -->
  <arg name="map" default="" description="a YAML map from AUs to joints; config/robot_face.yaml if not given"/>
  <arg name="range" default="" description="how far the person's face moves, from facs-au calibrate --range"/>
  <arg name="joints" default="joint_states" description="the topic for the joints' positions"/>
  <arg name="rviz" default="false" description="show the example head in RViz"/>

  <include file="$(dirname)/pipeline.launch.xml">
    <arg name="last_topic" value="face_blendshapes"/>
  </include>

  <node pkg="facs_au" exec="robot_face" output="screen" respawn="true">
    <remap from="joint_states" to="$(var joints)"/>
  </node>

  <group if="$(var rviz)">
    <node pkg="robot_state_publisher" exec="robot_state_publisher">
      <param name="robot_description" value="$(file-content $(find-pkg-share facs_au)/urdf/head.urdf)" type="str"/>
      <remap from="joint_states" to="$(var joints)"/>
    </node>
    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share facs_au)/rviz/ros2/robot_face.rviz"/>
  </group>
</launch>
