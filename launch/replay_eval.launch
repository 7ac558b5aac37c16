<launch>
  <!-- Plays a bag through the live nodes, writes a report of their agreement with its labels, and ends. -->
  <arg name="bag" doc="a ROS 1 or ROS 2 bag, a video, or a folder of images"/>
  <arg name="labels" default="" doc="a CSV, or a topic of the bag; /au_labels if not given"/>
  <arg name="compare" default="" doc="OpenFace's CSV for the same recording, to set beside ours"/>
  <arg name="output" default="" doc="NAME, for NAME.json and NAME.html; evaluation if not given"/>
  <arg name="active_from" default="" doc="the intensity from which a label is active; 1 if not given"/>
  <arg name="camera" default="" doc="the preset for the bag's topics, where they are not found unaided"/>
  <arg name="rgb" default="" doc="the bag's colour or infrared topic"/>
  <arg name="depth" default="" doc="the bag's depth topic, or none"/>
  <arg name="camera_info" default="" doc="the bag's camera_info topic, or none"/>
  <arg name="model" default="" doc="as in pipeline.launch"/>
  <arg name="settings" default="" doc="as in pipeline.launch"/>
  <arg name="neutral" default="" doc="as in pipeline.launch"/>
  <arg name="single_process" default="false" doc="as in pipeline.launch"/>

  <param name="/use_sim_time" value="true"/>
  <!-- Every image comes with its depth, which is worth a long wait, and a pause between images is no fault. -->
  <env name="FACS_AU_REPLAY" value="true"/>

  <include file="$(dirname)/pipeline.launch">
    <arg name="rgb" value="replay/image"/>
    <arg name="depth" value="replay/depth"/>
    <arg name="camera_info" value="replay/camera_info"/>
    <arg name="model" value="$(arg model)"/>
    <arg name="settings" value="$(arg settings)"/>
    <arg name="neutral" value="$(arg neutral)"/>
    <arg name="single_process" value="$(arg single_process)"/>
  </include>

  <node pkg="facs_au" type="replay_eval" name="replay_eval" output="screen" required="true">
    <param name="job" type="str" command='$(find facs_au)/check_replay
      "bag=$(arg bag)" "labels=$(arg labels)" "compare=$(arg compare)" "output=$(arg output)"
      "active_from=$(arg active_from)"
      "camera=$(arg camera)" "rgb=$(arg rgb)" "depth=$(arg depth)" "camera_info=$(arg camera_info)"'/>
  </node>
</launch>
