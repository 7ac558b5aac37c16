<?xml version="1.0"?>
<!-- The head that config/robot_face.yaml drives. It looks along x, with y to its left and z up. -->
<robot name="facs_au_head">
  <material name="shell"><color rgba="0.78 0.82 0.86 1"/></material>
  <material name="lid"><color rgba="0.4 0.55 0.72 1"/></material>
  <material name="white"><color rgba="1 1 1 1"/></material>
  <material name="dark"><color rgba="0.12 0.13 0.16 1"/></material>
  <material name="lip"><color rgba="0.8 0.25 0.25 1"/></material>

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
    <visual><origin xyz="0 0 0.1"/><geometry><box size="0.12 0.16 0.14"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 0.02"/><geometry><box size="0.1 0.1 0.05"/></geometry><material name="dark"/></visual>
    <visual><origin xyz="0.068 0 0.08"/><geometry><box size="0.024 0.016 0.026"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.062 0 0.036"/><geometry><box size="0.008 0.036 0.008"/></geometry><material name="lip"/></visual>
  </link>
  <joint name="jaw" type="revolute">
    <parent link="head"/><child link="jaw"/><origin xyz="-0.05 0 0.03"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.3" velocity="2.5" effort="1"/>
  </joint>
  <link name="jaw">
    <visual><origin xyz="0.055 0 -0.016"/><geometry><box size="0.11 0.13 0.03"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0.112 0 -0.005"/><geometry><box size="0.008 0.036 0.008"/></geometry><material name="lip"/></visual>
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
  <joint name="left_lip_corner" type="revolute">
    <parent link="head"/><child link="left_lip_corner"/><origin xyz="0.062 0.016 0.036"/><axis xyz="1 0 0"/>
    <limit lower="-0.6" upper="0.7" velocity="5" effort="1"/>
  </joint>
  <link name="left_lip_corner">
    <visual><origin xyz="0 0.016 0"/><geometry><box size="0.008 0.032 0.008"/></geometry><material name="lip"/></visual>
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
  <joint name="right_lip_corner" type="revolute">
    <parent link="head"/><child link="right_lip_corner"/><origin xyz="0.062 -0.016 0.036"/><axis xyz="-1 0 0"/>
    <limit lower="-0.6" upper="0.7" velocity="5" effort="1"/>
  </joint>
  <link name="right_lip_corner">
    <visual><origin xyz="0 -0.016 0"/><geometry><box size="0.008 0.032 0.008"/></geometry><material name="lip"/></visual>
  </link>
</robot>
