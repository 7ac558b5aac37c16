<launch>
  <!-- The pipeline and the driver monitor. Takes every argument of pipeline.launch. -->
  <include file="$(dirname)/pipeline.launch" pass_all_args="true">
    <arg name="last_topic" value="driver_state"/>
  </include>
  <env name="FACS_AU_LAUNCH" value="$(anon launch)"/>  <!-- as in pipeline.launch, whose own ends with the include -->

  <node pkg="facs_au" type="driver_monitor" name="driver_monitor" output="screen" respawn="true"/>
</launch>
