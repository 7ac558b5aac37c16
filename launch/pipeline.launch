<launch>
  <!-- An empty argument is one that is not given. -->
  <arg name="camera" default="" doc="a preset of config/cameras.yaml; kinect1 if not given, and for a bag whatever it holds"/>
  <arg name="rgb" default="" doc="the colour or infrared topic, in place of the preset's"/>
  <arg name="depth" default="" doc="the depth topic, registered to rgb, or none"/>
  <arg name="camera_info" default="" doc="the camera_info topic of rgb, or none"/>
  <arg name="bag" default="" doc="a ROS 1 or ROS 2 bag to play in place of a camera; the launch ends with it"/>
  <arg name="video" default="" doc="a video or a folder of images to play likewise, or a webcam's number"/>
  <arg name="speed" default="" doc="of playing: 1 if not given, and 0 for as fast as the nodes can work"/>
  <arg name="done" default="" doc="an empty file to make once the whole recording is through, and to remove before"/>
  <arg name="model" default="" doc="a model file, or a bundled model's name"/>
  <arg name="settings" default="" doc="a YAML file with changes to config/default.yaml"/>
  <arg name="neutral" default="" doc="a neutral profile from facs-au calibrate"/>
  <arg name="aus" default="" doc="the AUs to estimate, as in 6,12; all if not given"/>
  <arg name="landmarks" default="" doc="mediapipe if not given, or openface to take OpenFace's in place of images"/>
  <arg name="openface" default="" doc="its topic, openface2/faces if not given, or the CSV that it is writing"/>
  <arg name="single_process" default="false" doc="run all stages in one node, for small boards"/>
  <arg name="view" default="$(eval str(video).isdecimal())" doc="open the overlay in a window; true for a webcam"/>
  <arg name="expression" default="" doc="true to publish the prototypical expression that the AUs form"/>
  <arg name="hri" default="" doc="true to publish the ROS4HRI topics too, with your own hri_msgs"/>
  <arg name="map" default="" doc="for robot_face.launch"/>
  <arg name="range" default="" doc="for robot_face.launch"/>
  <arg name="vehicle_speed" default="" doc="for driver_monitor.launch: a topic with the speed in m/s; vehicle_speed if not given"/>
  <arg name="last_topic" default="au_activation" doc="for launch files that add a node: the topic that paces a recording"/>

  <param name="facs_au" type="yaml" command='$(find facs_au)/check_options
    "camera=$(arg camera)" "rgb=$(arg rgb)" "depth=$(arg depth)" "camera_info=$(arg camera_info)"
    "bag=$(arg bag)" "video=$(arg video)" "speed=$(arg speed)" "done=$(arg done)"
    "model=$(arg model)" "settings=$(arg settings)" "neutral=$(arg neutral)" "aus=$(arg aus)"
    "landmarks=$(arg landmarks)" "openface=$(arg openface)" "hri=$(arg hri)" "map=$(arg map)"
    "expression=$(arg expression)" "range=$(arg range)"
    "vehicle_speed=$(arg vehicle_speed)"'/>
  <env name="FACS_AU_LAUNCH" value="$(anon launch)"/>
  <arg name="live" value="$(eval bag == '' and video == '')"/>

  <node if="$(arg single_process)" pkg="facs_au" type="pipeline" name="au_pipeline" output="screen"
        respawn="$(arg live)" required="$(eval not live)">
    <param unless="$(arg live)" name="last_topic" value="$(arg last_topic)"/>
  </node>

  <group unless="$(arg single_process)">
    <node pkg="facs_au" type="landmarks" name="face_landmarks" output="screen"
          respawn="$(arg live)" required="$(eval not live)">
      <param name="last_topic" value="$(eval 'au_activation' if live else last_topic)"/>
    </node>
    <node pkg="facs_au" type="features" name="au_features" output="screen" respawn="true"/>
    <node pkg="facs_au" type="intensity" name="au_intensity" output="screen" respawn="true"/>
    <node pkg="facs_au" type="activation" name="au_activation" output="screen" respawn="true"/>
  </group>

  <node if="$(arg view)" pkg="facs_au" type="view" name="face_view" output="screen"/>
</launch>
