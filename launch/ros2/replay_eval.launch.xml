<launch>
  <!-- Plays a bag through the live nodes, writes a report of their agreement with its labels, and ends.
       Takes model, settings, neutral, single_process and namespace too, as pipeline.launch.xml does. -->
  <arg name="bag" description="a ROS 1 or ROS 2 bag, a video, or a folder of images"/>
  <arg name="labels" default="" description="a CSV, or a topic of the bag; /au_labels if not given"/>
  <arg name="compare" default="" description="OpenFace's CSV for the same recording, to set beside ours"/>
  <arg name="output" default="" description="NAME, for NAME.json and NAME.html; evaluation if not given"/>
  <arg name="active_from" default="" description="the intensity from which a label is active; 1 if not given"/>
  <arg name="camera" default="" description="the preset for the bag's topics, where they are not found unaided"/>
  <arg name="rgb" default="" description="the bag's colour or infrared topic"/>
  <arg name="depth" default="" description="the bag's depth topic, or none"/>
  <arg name="camera_info" default="" description="the bag's camera_info topic, or none"/>

  <let name="job" value="$(command '&quot;$(exec-in-pkg check_replay facs_au)&quot;
    &quot;bag=$(var bag)&quot; &quot;labels=$(var labels)&quot; &quot;compare=$(var compare)&quot; &quot;output=$(var output)&quot;
    &quot;active_from=$(var active_from)&quot;
    &quot;camera=$(var camera)&quot; &quot;rgb=$(var rgb)&quot; &quot;depth=$(var depth)&quot; &quot;camera_info=$(var camera_info)&quot;' warn)"/>
  <!-- Every image comes with its depth, which is worth a long wait, and a pause between images is no fault. -->
  <set_env name="FACS_AU_REPLAY" value="true"/>

  <include file="$(dirname)/pipeline.launch.xml">
    <arg name="bag" value=""/>
    <arg name="camera" value=""/>
    <arg name="rgb" value="replay/image"/>
    <arg name="depth" value="replay/depth"/>
    <arg name="camera_info" value="replay/camera_info"/>
    <arg name="use_sim_time" value="true"/>
  </include>

  <node pkg="facs_au" exec="replay_eval" output="screen" on_exit="shutdown">
    <param name="job" value="$(var job)" type="str"/>
  </node>
</launch>
