<launch>
  <!-- The pipeline and the driver monitor. Takes every argument of pipeline.launch.xml. -->
  <include file="$(dirname)/pipeline.launch.xml">
    <arg name="last_topic" value="driver_state"/>
  </include>

  <node pkg="facs_au" exec="driver_monitor" output="screen" respawn="true"/>
</launch>
