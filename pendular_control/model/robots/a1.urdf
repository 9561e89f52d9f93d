<?xml version="1.0"?>
<!-- A Unitree A1 in primitive shapes. Lengths, masses, inertias and limits are Unitree's published
     figures, with the links that are fixed to each other counted as one. The joints' friction and
     damping are taken to be a Go1's. -->
<robot name="a1">
  <material name="shell"><color rgba="0.72 0.74 0.78 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.2 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0.004099 -0.0005"/>
      <mass value="6.001"/>
      <inertia ixx="0.0159533" ixy="-0.0000366" ixz="-0.0000611" iyy="0.0378999" iyz="-0.0000275" izz="0.0457542"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><box size="0.267 0.194 0.114"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.267 0.194 0.114"/></geometry></collision>
    <visual><origin xyz="0 0 0"/><geometry><box size="0.5 0.09 0.09"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.5 0.09 0.09"/></geometry></collision>
  </link>
  <link name="imu_link"/>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link"/><child link="imu_link"/><origin xyz="0 0 0"/>
  </joint>

  <joint name="FR_hip_joint" type="revolute">
    <parent link="base_link"/><child link="FR_hip"/><origin xyz="0.1805 -0.047 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.80285" upper="0.80285" effort="33.5" velocity="21"/>
  </joint>
  <link name="FR_hip">
    <inertial>
      <origin xyz="-0.003311 -0.000635 3.1e-05"/>
      <mass value="0.696"/>
      <inertia ixx="0.0004692" ixy="0.0000094" ixz="-0.0000003" iyy="0.0008075" iyz="0.0000005" izz="0.0005529"/>
    </inertial>
    <visual><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="FR_thigh_joint" type="revolute">
    <parent link="FR_hip"/><child link="FR_thigh"/><origin xyz="0 -0.0838 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="4.1888" effort="33.5" velocity="21"/>
  </joint>
  <link name="FR_thigh">
    <inertial>
      <origin xyz="-0.003237 0.022327 -0.027326"/>
      <mass value="1.013"/>
      <inertia ixx="0.0055291" ixy="-0.0000048" ixz="0.0003439" iyy="0.0051393" iyz="-0.0000224" izz="0.0013678"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="FR_calf_joint" type="revolute">
    <parent link="FR_thigh"/><child link="FR_calf"/><origin xyz="0 0 -0.2"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.6965" upper="-0.9163" effort="33.5" velocity="21"/>
  </joint>
  <link name="FR_calf">
    <inertial>
      <origin xyz="0.004727 0 -0.131975"/>
      <mass value="0.226"/>
      <inertia ixx="0.0033856" ixy="0.0000000" ixz="-0.0001674" iyy="0.0034034" iyz="0.0000000" izz="0.0000439"/>
    </inertial>
    <visual><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry></collision>
  </link>
  <joint name="FR_foot_joint" type="fixed">
    <parent link="FR_calf"/><child link="FR_foot"/><origin xyz="0 0 -0.2"/>
  </joint>
  <link name="FR_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>

  <joint name="FL_hip_joint" type="revolute">
    <parent link="base_link"/><child link="FL_hip"/><origin xyz="0.1805 0.047 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.80285" upper="0.80285" effort="33.5" velocity="21"/>
  </joint>
  <link name="FL_hip">
    <inertial>
      <origin xyz="-0.003311 0.000635 3.1e-05"/>
      <mass value="0.696"/>
      <inertia ixx="0.0004692" ixy="-0.0000094" ixz="-0.0000003" iyy="0.0008075" iyz="-0.0000005" izz="0.0005529"/>
    </inertial>
    <visual><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="FL_thigh_joint" type="revolute">
    <parent link="FL_hip"/><child link="FL_thigh"/><origin xyz="0 0.0838 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="4.1888" effort="33.5" velocity="21"/>
  </joint>
  <link name="FL_thigh">
    <inertial>
      <origin xyz="-0.003237 -0.022327 -0.027326"/>
      <mass value="1.013"/>
      <inertia ixx="0.0055291" ixy="0.0000048" ixz="0.0003439" iyy="0.0051393" iyz="0.0000224" izz="0.0013678"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="FL_calf_joint" type="revolute">
    <parent link="FL_thigh"/><child link="FL_calf"/><origin xyz="0 0 -0.2"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.6965" upper="-0.9163" effort="33.5" velocity="21"/>
  </joint>
  <link name="FL_calf">
    <inertial>
      <origin xyz="0.004727 0 -0.131975"/>
      <mass value="0.226"/>
      <inertia ixx="0.0033856" ixy="0.0000000" ixz="-0.0001674" iyy="0.0034034" iyz="0.0000000" izz="0.0000439"/>
    </inertial>
    <visual><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry></collision>
  </link>
  <joint name="FL_foot_joint" type="fixed">
    <parent link="FL_calf"/><child link="FL_foot"/><origin xyz="0 0 -0.2"/>
  </joint>
  <link name="FL_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>

  <joint name="RR_hip_joint" type="revolute">
    <parent link="base_link"/><child link="RR_hip"/><origin xyz="-0.1805 -0.047 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.80285" upper="0.80285" effort="33.5" velocity="21"/>
  </joint>
  <link name="RR_hip">
    <inertial>
      <origin xyz="0.003311 -0.000635 3.1e-05"/>
      <mass value="0.696"/>
      <inertia ixx="0.0004692" ixy="-0.0000094" ixz="0.0000003" iyy="0.0008075" iyz="0.0000005" izz="0.0005529"/>
    </inertial>
    <visual><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="RR_thigh_joint" type="revolute">
    <parent link="RR_hip"/><child link="RR_thigh"/><origin xyz="0 -0.0838 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="4.1888" effort="33.5" velocity="21"/>
  </joint>
  <link name="RR_thigh">
    <inertial>
      <origin xyz="-0.003237 0.022327 -0.027326"/>
      <mass value="1.013"/>
      <inertia ixx="0.0055291" ixy="-0.0000048" ixz="0.0003439" iyy="0.0051393" iyz="-0.0000224" izz="0.0013678"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="RR_calf_joint" type="revolute">
    <parent link="RR_thigh"/><child link="RR_calf"/><origin xyz="0 0 -0.2"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.6965" upper="-0.9163" effort="33.5" velocity="21"/>
  </joint>
  <link name="RR_calf">
    <inertial>
      <origin xyz="0.004727 0 -0.131975"/>
      <mass value="0.226"/>
      <inertia ixx="0.0033856" ixy="0.0000000" ixz="-0.0001674" iyy="0.0034034" iyz="0.0000000" izz="0.0000439"/>
    </inertial>
    <visual><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry></collision>
  </link>
  <joint name="RR_foot_joint" type="fixed">
    <parent link="RR_calf"/><child link="RR_foot"/><origin xyz="0 0 -0.2"/>
  </joint>
  <link name="RR_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>

  <joint name="RL_hip_joint" type="revolute">
    <parent link="base_link"/><child link="RL_hip"/><origin xyz="-0.1805 0.047 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.80285" upper="0.80285" effort="33.5" velocity="21"/>
  </joint>
  <link name="RL_hip">
    <inertial>
      <origin xyz="0.003311 0.000635 3.1e-05"/>
      <mass value="0.696"/>
      <inertia ixx="0.0004692" ixy="0.0000094" ixz="0.0000003" iyy="0.0008075" iyz="-0.0000005" izz="0.0005529"/>
    </inertial>
    <visual><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="RL_thigh_joint" type="revolute">
    <parent link="RL_hip"/><child link="RL_thigh"/><origin xyz="0 0.0838 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="4.1888" effort="33.5" velocity="21"/>
  </joint>
  <link name="RL_thigh">
    <inertial>
      <origin xyz="-0.003237 -0.022327 -0.027326"/>
      <mass value="1.013"/>
      <inertia ixx="0.0055291" ixy="0.0000048" ixz="0.0003439" iyy="0.0051393" iyz="0.0000224" izz="0.0013678"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1"/><geometry><box size="0.034 0.0245 0.2"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="RL_calf_joint" type="revolute">
    <parent link="RL_thigh"/><child link="RL_calf"/><origin xyz="0 0 -0.2"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.6965" upper="-0.9163" effort="33.5" velocity="21"/>
  </joint>
  <link name="RL_calf">
    <inertial>
      <origin xyz="0.004727 0 -0.131975"/>
      <mass value="0.226"/>
      <inertia ixx="0.0033856" ixy="0.0000000" ixz="-0.0001674" iyy="0.0034034" iyz="0.0000000" izz="0.0000439"/>
    </inertial>
    <visual><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.0885"/><geometry><box size="0.016 0.016 0.177"/></geometry></collision>
  </link>
  <joint name="RL_foot_joint" type="fixed">
    <parent link="RL_calf"/><child link="RL_foot"/><origin xyz="0 0 -0.2"/>
  </joint>
  <link name="RL_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
</robot>
