<?xml version="1.0"?>
<!-- The head that config/robot_face.yaml drives. It looks along x, with y to its left and z up. -->
<robot name="facs_au_head">
  <material name="shell"><color rgba="0.78 0.82 0.86 1"/></material>
  <material name="lid"><color rgba="0.4 0.55 0.72 1"/></material>
  <material name="white"><color rgba="1 1 1 1"/></material>
  <material name="dark"><color rgba="0.12 0.13 0.16 1"/></material>
  <material name="lip"><color rgba="0.8 0.25 0.25 1"/></material>
  <material name="cheek"><color rgba="0.9 0.66 0.64 1"/></material>

  <link name="robot_base">
    <visual><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.07" length="0.02"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0 0 0.06"/><geometry><cylinder radius="0.022" length="0.09"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="neck_yaw" type="revolute">
    <parent link="robot_base"/><child link="neck_turned"/><origin xyz="0 0 0.1"/><axis xyz="0 0 1"/>
    <limit lower="-0.9" upper="0.9" velocity="3" effort="1"/>
  </joint>
  <link name="neck_turned"/>
  <joint name="neck_pitch" type="revolute">
    <parent link="neck_turned"/><child link="neck_raised"/><origin xyz="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.5" upper="0.5" velocity="3" effort="1"/>
  </joint>
  <link name="neck_raised"/>
  <joint name="neck_roll" type="revolute">
    <parent link="neck_raised"/><child link="head"/><origin xyz="0 0 0"/><axis xyz="-1 0 0"/>
    <limit lower="-0.5" upper="0.5" velocity="3" effort="1"/>
  </joint>
  <link name="head">
    <visual><origin xyz="0 0 0.1025"/><geometry><box size="0.12 0.16 0.145"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.02"/><geometry><box size="0.1 0.1 0.05"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.0535 0 0.023"/><geometry><box size="0.01 0.034 0.015"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.063 0 0.078"/><geometry><sphere radius="0.011"/></geometry><material name="lid"/></visual>
  </link>

  <!-- The lips are rods that sink into the shell as they press, and a pucker is a ball that comes out of it. -->
  <joint name="mouth_shift" type="prismatic">
    <parent link="head"/><child link="mouth"/><origin xyz="0.061 0 0.035"/><axis xyz="0 1 0"/>
    <limit lower="-0.018" upper="0.018" velocity="0.15" effort="1"/>
  </joint>
  <link name="mouth">
    <visual><origin xyz="-0.0015 0 0"/><geometry><box size="0.002 0.034 0.008"/></geometry><material name="white"/></visual>
  </link>
  <joint name="pucker" type="prismatic">
    <parent link="mouth"/><child link="pucker"/><origin xyz="-0.019 0 -0.004"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="0.016" velocity="0.15" effort="1"/>
  </joint>
  <link name="pucker">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.015"/></geometry><material name="lip"/></visual>
    <visual><origin xyz="0.0105 0 0"/><geometry><sphere radius="0.006"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="lip_press" type="prismatic">
    <parent link="mouth"/><child link="upper_lip"/><origin xyz="0 0 0"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.005" velocity="0.05" effort="1"/>
  </joint>
  <link name="upper_lip"/>
  <joint name="jaw_shift" type="prismatic">
    <parent link="head"/><child link="jaw_hinge"/><origin xyz="-0.05 0 0.03"/><axis xyz="0 1 0"/>
    <limit lower="-0.012" upper="0.012" velocity="0.1" effort="1"/>
  </joint>
  <link name="jaw_hinge"/>
  <joint name="jaw" type="revolute">
    <parent link="jaw_hinge"/><child link="jaw"/><origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.3" velocity="2.5" effort="1"/>
  </joint>
  <link name="jaw">
    <visual><origin xyz="0.055 0 -0.0185"/><geometry><box size="0.11 0.13 0.036"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="lower_lip_shift" type="prismatic">
    <parent link="jaw"/><child link="lower_mouth"/><origin xyz="0.111 0 -0.005"/><axis xyz="0 1 0"/>
    <limit lower="-0.018" upper="0.018" velocity="0.15" effort="1"/><mimic joint="mouth_shift"/>
  </joint>
  <link name="lower_mouth"/>
  <joint name="lower_lip_press" type="prismatic">
    <parent link="lower_mouth"/><child link="lower_lip_slide"/><origin xyz="0 0 0"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.005" velocity="0.05" effort="1"/><mimic joint="lip_press"/>
  </joint>
  <link name="lower_lip_slide"/>
  <joint name="chin_raise" type="prismatic">
    <parent link="lower_lip_slide"/><child link="lower_lip"/><origin xyz="0 0 0"/><axis xyz="0.8 0 0.6"/>
    <limit lower="-0.005" upper="0.008" velocity="0.1" effort="1"/>
  </joint>
  <link name="lower_lip">
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.005" length="0.036"/></geometry><material name="lip"/></visual>
  </link>

  <joint name="eyes_yaw" type="revolute">
    <parent link="head"/><child link="left_eye_turned"/><origin xyz="0.056 0.038 0.11"/><axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" velocity="6" effort="1"/>
  </joint>
  <link name="left_eye_turned"/>
  <joint name="eyes_pitch" type="revolute">
    <parent link="left_eye_turned"/><child link="left_eye"/><origin xyz="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.4" upper="0.4" velocity="6" effort="1"/>
  </joint>
  <link name="left_eye">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0115 0 0"/><geometry><sphere radius="0.01"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="left_lid" type="revolute">
    <parent link="head"/><child link="left_lid"/><origin xyz="0.056 0.038 0.11"/><axis xyz="0 1 0"/>
    <limit lower="-0.3" upper="1.3" velocity="20" effort="1"/>
  </joint>
  <link name="left_lid">
    <visual><origin xyz="-0.0019 0 0.0034"/><geometry><sphere radius="0.0215"/></geometry><material name="lid"/></visual>
  </link>
  <joint name="left_lower_lid" type="revolute">
    <parent link="head"/><child link="left_lower_lid"/><origin xyz="0.056 0.038 0.11"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.6" velocity="6" effort="1"/>
  </joint>
  <link name="left_lower_lid">
    <visual><origin xyz="-0.0033 0 -0.002"/><geometry><sphere radius="0.0215"/></geometry><material name="lid"/></visual>
  </link>
  <joint name="left_brow_lift" type="prismatic">
    <parent link="head"/><child link="left_brow_slide"/><origin xyz="0.063 0.038 0.146"/><axis xyz="0 0 1"/>
    <limit lower="-0.008" upper="0.018" velocity="0.1" effort="1"/>
  </joint>
  <link name="left_brow_slide"/>
  <joint name="left_brow_tilt" type="revolute">
    <parent link="left_brow_slide"/><child link="left_brow"/><origin xyz="0 0 0"/><axis xyz="-1 0 0"/>
    <limit lower="-0.5" upper="0.5" velocity="4" effort="1"/>
  </joint>
  <link name="left_brow">
    <visual><origin xyz="0 0 0"/><geometry><box size="0.008 0.046 0.007"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="left_cheek" type="prismatic">
    <parent link="head"/><child link="left_cheek"/><origin xyz="0.046 0.055 0.07"/><axis xyz="0.45 0 0.89"/>
    <limit lower="0" upper="0.012" velocity="0.1" effort="1"/>
  </joint>
  <link name="left_cheek">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.018"/></geometry><material name="cheek"/></visual>
  </link>
  <joint name="cheek_puff" type="prismatic">
    <parent link="head"/><child link="left_puff"/><origin xyz="0.034 0.054 0.056"/><axis xyz="0.8 0.6 0"/>
    <limit lower="0" upper="0.02" velocity="0.15" effort="1"/>
  </joint>
  <link name="left_puff">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.025"/></geometry><material name="cheek"/></visual>
  </link>
  <joint name="left_sneer" type="prismatic">
    <parent link="upper_lip"/><child link="left_upper_lip"/><origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.01" velocity="0.1" effort="1"/>
  </joint>
  <link name="left_upper_lip">
    <visual><origin xyz="0 0.009 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.005" length="0.018"/></geometry><material name="lip"/></visual>
  </link>
  <joint name="left_nose_wing" type="prismatic">
    <parent link="head"/><child link="left_nose_wing"/><origin xyz="0.062 0.011 0.071"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.01" velocity="0.1" effort="1"/><mimic joint="left_sneer"/>
  </joint>
  <link name="left_nose_wing">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.007"/></geometry><material name="lid"/></visual>
  </link>
  <joint name="left_lip_stretch" type="prismatic">
    <parent link="upper_lip"/><child link="left_lip_slide"/><origin xyz="0 0.016 -0.002"/><axis xyz="0 1 0"/>
    <limit lower="-0.018" upper="0.012" velocity="0.15" effort="1"/>
  </joint>
  <link name="left_lip_slide">
    <visual><origin xyz="0 -0.005 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.005" length="0.014"/></geometry><material name="lip"/></visual>
  </link>
  <joint name="left_lip_corner" type="revolute">
    <parent link="left_lip_slide"/><child link="left_lip_corner"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.6" upper="0.7" velocity="5" effort="1"/>
  </joint>
  <link name="left_lip_corner">
    <visual><origin xyz="0 0.014 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.005" length="0.028"/></geometry><material name="lip"/></visual>
  </link>

  <joint name="right_eye_yaw" type="revolute">
    <parent link="head"/><child link="right_eye_turned"/><origin xyz="0.056 -0.038 0.11"/><axis xyz="0 0 1"/>
    <limit lower="-0.6" upper="0.6" velocity="6" effort="1"/><mimic joint="eyes_yaw"/>
  </joint>
  <link name="right_eye_turned"/>
  <joint name="right_eye_pitch" type="revolute">
    <parent link="right_eye_turned"/><child link="right_eye"/><origin xyz="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.4" upper="0.4" velocity="6" effort="1"/><mimic joint="eyes_pitch"/>
  </joint>
  <link name="right_eye">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.0115 0 0"/><geometry><sphere radius="0.01"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="right_lid" type="revolute">
    <parent link="head"/><child link="right_lid"/><origin xyz="0.056 -0.038 0.11"/><axis xyz="0 1 0"/>
    <limit lower="-0.3" upper="1.3" velocity="20" effort="1"/>
  </joint>
  <link name="right_lid">
    <visual><origin xyz="-0.0019 0 0.0034"/><geometry><sphere radius="0.0215"/></geometry><material name="lid"/></visual>
  </link>
  <joint name="right_lower_lid" type="revolute">
    <parent link="head"/><child link="right_lower_lid"/><origin xyz="0.056 -0.038 0.11"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.6" velocity="6" effort="1"/>
  </joint>
  <link name="right_lower_lid">
    <visual><origin xyz="-0.0033 0 -0.002"/><geometry><sphere radius="0.0215"/></geometry><material name="lid"/></visual>
  </link>
  <joint name="right_brow_lift" type="prismatic">
    <parent link="head"/><child link="right_brow_slide"/><origin xyz="0.063 -0.038 0.146"/><axis xyz="0 0 1"/>
    <limit lower="-0.008" upper="0.018" velocity="0.1" effort="1"/>
  </joint>
  <link name="right_brow_slide"/>
  <joint name="right_brow_tilt" type="revolute">
    <parent link="right_brow_slide"/><child link="right_brow"/><origin xyz="0 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.5" upper="0.5" velocity="4" effort="1"/>
  </joint>
  <link name="right_brow">
    <visual><origin xyz="0 0 0"/><geometry><box size="0.008 0.046 0.007"/></geometry><material name="dark"/></visual>
  </link>
  <joint name="right_cheek" type="prismatic">
    <parent link="head"/><child link="right_cheek"/><origin xyz="0.046 -0.055 0.07"/><axis xyz="0.45 0 0.89"/>
    <limit lower="0" upper="0.012" velocity="0.1" effort="1"/>
  </joint>
  <link name="right_cheek">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.018"/></geometry><material name="cheek"/></visual>
  </link>
  <joint name="right_cheek_puff" type="prismatic">
    <parent link="head"/><child link="right_puff"/><origin xyz="0.034 -0.054 0.056"/><axis xyz="0.8 -0.6 0"/>
    <limit lower="0" upper="0.02" velocity="0.15" effort="1"/><mimic joint="cheek_puff"/>
  </joint>
  <link name="right_puff">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.025"/></geometry><material name="cheek"/></visual>
  </link>
  <joint name="right_sneer" type="prismatic">
    <parent link="upper_lip"/><child link="right_upper_lip"/><origin xyz="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.01" velocity="0.1" effort="1"/>
  </joint>
  <link name="right_upper_lip">
    <visual><origin xyz="0 -0.009 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.005" length="0.018"/></geometry><material name="lip"/></visual>
  </link>
  <joint name="right_nose_wing" type="prismatic">
    <parent link="head"/><child link="right_nose_wing"/><origin xyz="0.062 -0.011 0.071"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.01" velocity="0.1" effort="1"/><mimic joint="right_sneer"/>
  </joint>
  <link name="right_nose_wing">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.007"/></geometry><material name="lid"/></visual>
  </link>
  <joint name="right_lip_stretch" type="prismatic">
    <parent link="upper_lip"/><child link="right_lip_slide"/><origin xyz="0 -0.016 -0.002"/><axis xyz="0 -1 0"/>
    <limit lower="-0.018" upper="0.012" velocity="0.15" effort="1"/>
  </joint>
  <link name="right_lip_slide">
    <visual><origin xyz="0 0.005 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.005" length="0.014"/></geometry><material name="lip"/></visual>
  </link>
  <joint name="right_lip_corner" type="revolute">
    <parent link="right_lip_slide"/><child link="right_lip_corner"/><origin xyz="0 0 0"/><axis xyz="-1 0 0"/>
    <limit lower="-0.6" upper="0.7" velocity="5" effort="1"/>
  </joint>
  <link name="right_lip_corner">
    <visual><origin xyz="0 -0.014 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.005" length="0.028"/></geometry><material name="lip"/></visual>
  </link>
</robot>
