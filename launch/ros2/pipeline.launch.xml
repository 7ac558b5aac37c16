<launch>
  <!-- As ../pipeline.launch. An empty argument is one that is not given. -->
  <arg name="camera" default="" description="a preset of config/cameras.yaml; kinect1 if not given, and for a bag whatever it holds"/>
  <arg name="rgb" default="" description="the colour or infrared topic, in place of the preset's"/>
  <arg name="depth" default="" description="the depth topic, registered to rgb, or none"/>
  <arg name="camera_info" default="" description="the camera_info topic of rgb, or none"/>
  <arg name="bag" default="" description="a ROS 1 or ROS 2 bag to play in place of a camera; the launch ends with it"/>
  <arg name="video" default="" description="a video or a folder of images to play likewise, or a webcam's number"/>
  <arg name="speed" default="" description="of playing: 1 if not given, and 0 for as fast as the nodes can work"/>
  <arg name="done" default="" description="an empty file to make once the whole recording is through, and to remove before"/>
  <arg name="model" default="" description="a model file, or a bundled model's name"/>
  <arg name="settings" default="" description="a YAML file with changes to config/default.yaml"/>
  <arg name="neutral" default="" description="a neutral profile from facs-au calibrate"/>
  <arg name="aus" default="" description="the AUs to estimate, as in 6,12; all if not given"/>
  <arg name="landmarks" default="" description="mediapipe if not given, or openface to take OpenFace's in place of images"/>
  <arg name="openface" default="" description="its topic, openface2/faces if not given, or the CSV that it is writing"/>
  <arg name="single_process" default="false" description="run all stages in one node, for small boards"/>
  <arg name="view" default="$(equals x$(var video) x0)" description="open the overlay in a window; true for webcam 0"/>
  <arg name="expression" default="" description="true to publish the prototypical expression that the AUs form"/>
  <arg name="hri" default="" description="true to publish the ROS4HRI topics too, with your own hri_msgs"/>
  <arg name="map" default="" description="for robot_face.launch.xml"/>
  <arg name="range" default="" description="for robot_face.launch.xml"/>
  <arg name="vehicle_speed" default="" description="for driver_monitor.launch.xml: a topic with the speed in m/s; vehicle_speed if not given"/>
  <arg name="last_topic" default="au_activation" description="for launch files that add a node: the topic that paces a recording"/>
  <arg name="namespace" default="" description="of the nodes and their topics, for a second camera"/>
  <arg name="use_sim_time" default="false" description="take the time from /clock"/>

  <set_env name="FACS_AU_OPTIONS" value="$(command '&quot;$(exec-in-pkg check_options facs_au)&quot;
    &quot;camera=$(var camera)&quot; &quot;rgb=$(var rgb)&quot; &quot;depth=$(var depth)&quot; &quot;camera_info=$(var camera_info)&quot;
    &quot;bag=$(var bag)&quot; &quot;video=$(var video)&quot; &quot;speed=$(var speed)&quot; &quot;done=$(var done)&quot;
    &quot;model=$(var model)&quot; &quot;settings=$(var settings)&quot; &quot;neutral=$(var neutral)&quot; &quot;aus=$(var aus)&quot;
    &quot;landmarks=$(var landmarks)&quot; &quot;openface=$(var openface)&quot; &quot;hri=$(var hri)&quot; &quot;map=$(var map)&quot;
    &quot;expression=$(var expression)&quot; &quot;range=$(var range)&quot; &quot;vehicle_speed=$(var vehicle_speed)&quot;' warn)"/>
  <set_env name="FACS_AU_LAUNCH" value="$(anon launch)"/>
  <push_ros_namespace namespace="$(var namespace)"/>
  <set_parameter name="use_sim_time" value="$(var use_sim_time)"/>
  <!-- The check has refused bag with video, so they are equal only if neither is given. -->
  <let name="live" value="$(equals $(var bag) $(var video))"/>
  <let name="first" value="pipeline" if="$(var single_process)"/>
  <let name="first" value="landmarks" unless="$(var single_process)"/>

  <node pkg="facs_au" exec="keeper" output="screen" respawn="true"/>
  <node if="$(var live)" pkg="facs_au" exec="$(var first)" output="screen" respawn="true">
    <param name="last_topic" value="au_activation"/>
  </node>
  <node unless="$(var live)" pkg="facs_au" exec="$(var first)" output="screen" on_exit="shutdown">
    <param name="last_topic" value="$(var last_topic)"/>
  </node>
  <group unless="$(var single_process)">
    <node pkg="facs_au" exec="features" output="screen" respawn="true"/>
    <node pkg="facs_au" exec="intensity" output="screen" respawn="true"/>
    <node pkg="facs_au" exec="activation" output="screen" respawn="true"/>
  </group>
  <node if="$(var view)" pkg="facs_au" exec="view" output="screen"/>
</launch>
