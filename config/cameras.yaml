# The topics of each camera driver, for `camera:=` and `--camera`.
# Each list is in order of preference: the first topic that carries messages is used, raw or else compressed.
# `rgb` is the image in which faces are found, colour or infrared. `depth` must be registered to it.

kinect1:  # freenect_launch, openni_launch
  rgb: [/camera/rgb/image_rect_color, /camera/rgb/image_color, /camera/rgb/image_raw]
  depth:
    - /camera/depth_registered/sw_registered/image_rect_raw
    - /camera/depth_registered/hw_registered/image_rect_raw  # with depth_registration:=true
    - /camera/depth_registered/sw_registered/image_rect
    - /camera/depth_registered/hw_registered/image_rect
    - /camera/depth_registered/image_raw
    - /camera/depth_registered/image
  camera_info: [/camera/rgb/camera_info]

kinect1_ir:  # depth needs depth_registration:=false, the default
  rgb: [/camera/ir/image_raw]
  depth: [/camera/depth/image_raw]
  camera_info: [/camera/ir/camera_info]

kinect2:  # kinect2_bridge
  rgb: [/kinect2/qhd/image_color_rect]
  depth: [/kinect2/qhd/image_depth_rect]
  camera_info: [/kinect2/qhd/camera_info]

kinect2_hd:
  rgb: [/kinect2/hd/image_color_rect]
  depth: [/kinect2/hd/image_depth_rect]
  camera_info: [/kinect2/hd/camera_info]

kinect2_sd:
  rgb: [/kinect2/sd/image_color_rect]
  depth: [/kinect2/sd/image_depth_rect]
  camera_info: [/kinect2/sd/camera_info]

kinect2_ir:
  rgb: [/kinect2/sd/image_ir_rect]
  depth: [/kinect2/sd/image_depth_rect]
  camera_info: [/kinect2/sd/camera_info]

azure:  # Azure_Kinect_ROS_Driver, ROS 1 and 2. Its launch files use no namespace; /k4a is a common one of users.
  rgb: [/rgb/image_raw, /k4a/rgb/image_raw]
  depth: [/depth_to_rgb/image_raw, /k4a/depth_to_rgb/image_raw]
  camera_info: [/rgb/camera_info, /k4a/rgb/camera_info]

azure_ir:  # kinect_rgbd.launch clips infrared to mono8 unless it is given rescale_ir_to_mono8:=false
  rgb: [/ir/image_raw, /k4a/ir/image_raw]
  depth: [/depth/image_raw, /k4a/depth/image_raw]
  camera_info: [/ir/camera_info, /k4a/ir/camera_info]

openni2:  # openni2_launch, for an Xtion
  rgb: [/camera/rgb/image_raw]
  depth:
    - /camera/depth_registered/sw_registered/image_rect_raw
    - /camera/depth_registered/image_raw  # always there, but registered only with depth_registration:=true
  camera_info: [/camera/rgb/camera_info]

realsense:  # depth needs align_depth:=true; on ROS 2, whose names are the second, align_depth.enable:=true
  rgb: [/camera/color/image_raw, /camera/camera/color/image_raw]
  depth: [/camera/aligned_depth_to_color/image_raw, /camera/camera/aligned_depth_to_color/image_raw]
  camera_info: [/camera/color/camera_info, /camera/camera/color/camera_info]

realsense_ir:  # needs enable_infra1:=true
  rgb: [/camera/infra1/image_rect_raw, /camera/camera/infra1/image_rect_raw]
  depth: [/camera/depth/image_rect_raw, /camera/camera/depth/image_rect_raw]
  camera_info: [/camera/infra1/camera_info, /camera/camera/infra1/camera_info]

orbbec:  # OrbbecSDK_ROS2; depth needs depth_registration:=true
  rgb: [/camera/color/image_raw]
  depth: [/camera/depth/image_raw]
  camera_info: [/camera/color/camera_info]

webcam:  # usb_cam: on ROS 1, on ROS 2 as a bare node, and from its camera.launch.py
  rgb: [/usb_cam/image_raw, /image_raw, /camera1/image_raw]
  depth: []
  camera_info: [/usb_cam/camera_info, /camera_info, /camera1/camera_info]

v4l2:  # v4l2_camera
  rgb: [/image_raw]
  depth: []
  camera_info: [/camera_info]
