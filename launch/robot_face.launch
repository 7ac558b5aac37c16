<launch>
  <!-- The pipeline and the robot face. Takes every argument of pipeline.launch too. -->
  <arg name="map" default="" doc="a YAML map from AUs to joints; config/robot_face.yaml if not given"/>
  <arg name="range" default="" doc="how far the person's face moves, from facs-au calibrate --range"/>
  <arg name="joints" default="joint_states" doc="the topic for the joints' positions"/>
  <arg name="rviz" default="false" doc="show the example head in RViz"/>

  <include file="$(dirname)/pipeline.launch" pass_all_args="true">
    <arg name="last_topic" value="face_blendshapes"/>
  </include>
  <env name="FACS_AU_LAUNCH" value="$(anon launch)"/>  <!-- as in pipeline.launch, whose own ends with the include -->

  <remap from="joint_states" to="$(arg joints)"/>
  <node pkg="facs_au" type="robot_face" name="robot_face" output="screen" respawn="true"/>

  <group if="$(arg rviz)">
    <param name="robot_description" textfile="$(dirname)/../urdf/head.urdf"/>
    <node pkg="robot_state_publisher" type="robot_state_publisher" name="robot_state_publisher"/>
    <node pkg="rviz" type="rviz" name="rviz" args='-d "$(dirname)/../rviz/robot_face.rviz"'/>
  </group>
</launch>
