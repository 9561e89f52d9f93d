<?xml version="1.0"?>
<!-- A Unitree Go2 in primitive shapes. Lengths, masses, inertias and limits are Unitree's published
     figures, with the links that are fixed to each other counted as one. The joints' friction and
     damping are taken to be a Go1's. -->
<robot name="go2">
  <material name="shell"><color rgba="0.72 0.74 0.78 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.2 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0.020079 0 -0.005103"/>
      <mass value="7.277"/>
      <inertia ixx="0.0257152" ixy="0.0001217" ixz="0.0015233" iyy="0.1029539" iyz="-0.0000312" izz="0.1126452"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><box size="0.3762 0.0935 0.114"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.3762 0.0935 0.114"/></geometry></collision>
    <visual><origin xyz="0 0 0"/><geometry><box size="0.27 0.19 0.108"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><box size="0.27 0.19 0.108"/></geometry></collision>
    <visual><origin xyz="0.26 0 0.01"/><geometry><box size="0.14 0.1 0.09"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.26 0 0.01"/><geometry><box size="0.14 0.1 0.09"/></geometry></collision>
  </link>
  <link name="imu_link"/>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link"/><child link="imu_link"/><origin xyz="-0.02557 0 0.04232"/>
  </joint>

  <joint name="FR_hip_joint" type="revolute">
    <parent link="base_link"/><child link="FR_hip"/><origin xyz="0.1934 -0.0465 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FR_hip">
    <inertial>
      <origin xyz="-0.004773 -0.001697 -9.3e-05"/>
      <mass value="0.767"/>
      <inertia ixx="0.0005400" ixy="0.0000021" ixz="0.0000011" iyy="0.0009981" iyz="0.0000014" izz="0.0006583"/>
    </inertial>
    <visual><origin xyz="0 -0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="FR_thigh_joint" type="revolute">
    <parent link="FR_hip"/><child link="FR_thigh"/><origin xyz="0 -0.0955 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.5708" upper="3.4907" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FR_thigh">
    <inertial>
      <origin xyz="-0.003472 0.023021 -0.030355"/>
      <mass value="1.241"/>
      <inertia ixx="0.0059963" ixy="-0.0000903" ixz="-0.0002991" iyy="0.0060013" iyz="-0.0008352" izz="0.0010991"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="FR_calf_joint" type="revolute">
    <parent link="FR_thigh"/><child link="FR_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.7"/>
  </joint>
  <link name="FR_calf">
    <inertial>
      <origin xyz="0.00435 0.000774 -0.135206"/>
      <mass value="0.194"/>
      <inertia ixx="0.0013946" ixy="-0.0000005" ixz="0.0000001" iyy="0.0014155" iyz="-0.0000113" izz="0.0000435"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="FR_foot_joint" type="fixed">
    <parent link="FR_calf"/><child link="FR_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="FR_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry></collision>
  </link>

  <joint name="FL_hip_joint" type="revolute">
    <parent link="base_link"/><child link="FL_hip"/><origin xyz="0.1934 0.0465 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FL_hip">
    <inertial>
      <origin xyz="-0.004773 0.001697 -9.3e-05"/>
      <mass value="0.767"/>
      <inertia ixx="0.0005400" ixy="-0.0000021" ixz="0.0000011" iyy="0.0009981" iyz="-0.0000014" izz="0.0006583"/>
    </inertial>
    <visual><origin xyz="0 0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="FL_thigh_joint" type="revolute">
    <parent link="FL_hip"/><child link="FL_thigh"/><origin xyz="0 0.0955 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.5708" upper="3.4907" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FL_thigh">
    <inertial>
      <origin xyz="-0.003472 -0.023021 -0.030355"/>
      <mass value="1.241"/>
      <inertia ixx="0.0059963" ixy="0.0000903" ixz="-0.0002991" iyy="0.0060013" iyz="0.0008352" izz="0.0010991"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="FL_calf_joint" type="revolute">
    <parent link="FL_thigh"/><child link="FL_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.7"/>
  </joint>
  <link name="FL_calf">
    <inertial>
      <origin xyz="0.00435 -0.000774 -0.135206"/>
      <mass value="0.194"/>
      <inertia ixx="0.0013946" ixy="0.0000005" ixz="0.0000001" iyy="0.0014155" iyz="0.0000113" izz="0.0000435"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="FL_foot_joint" type="fixed">
    <parent link="FL_calf"/><child link="FL_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="FL_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry></collision>
  </link>

  <joint name="RR_hip_joint" type="revolute">
    <parent link="base_link"/><child link="RR_hip"/><origin xyz="-0.1934 -0.0465 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RR_hip">
    <inertial>
      <origin xyz="0.004773 -0.001697 -9.3e-05"/>
      <mass value="0.767"/>
      <inertia ixx="0.0005400" ixy="-0.0000021" ixz="-0.0000011" iyy="0.0009981" iyz="0.0000014" izz="0.0006583"/>
    </inertial>
    <visual><origin xyz="0 -0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="RR_thigh_joint" type="revolute">
    <parent link="RR_hip"/><child link="RR_thigh"/><origin xyz="0 -0.0955 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.5236" upper="4.5379" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RR_thigh">
    <inertial>
      <origin xyz="-0.003472 0.023021 -0.030355"/>
      <mass value="1.241"/>
      <inertia ixx="0.0059963" ixy="-0.0000903" ixz="-0.0002991" iyy="0.0060013" iyz="-0.0008352" izz="0.0010991"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="RR_calf_joint" type="revolute">
    <parent link="RR_thigh"/><child link="RR_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.7"/>
  </joint>
  <link name="RR_calf">
    <inertial>
      <origin xyz="0.00435 0.000774 -0.135206"/>
      <mass value="0.194"/>
      <inertia ixx="0.0013946" ixy="-0.0000005" ixz="0.0000001" iyy="0.0014155" iyz="-0.0000113" izz="0.0000435"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="RR_foot_joint" type="fixed">
    <parent link="RR_calf"/><child link="RR_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="RR_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry></collision>
  </link>

  <joint name="RL_hip_joint" type="revolute">
    <parent link="base_link"/><child link="RL_hip"/><origin xyz="-0.1934 0.0465 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RL_hip">
    <inertial>
      <origin xyz="0.004773 0.001697 -9.3e-05"/>
      <mass value="0.767"/>
      <inertia ixx="0.0005400" ixy="0.0000021" ixz="-0.0000011" iyy="0.0009981" iyz="-0.0000014" izz="0.0006583"/>
    </inertial>
    <visual><origin xyz="0 0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.055 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="RL_thigh_joint" type="revolute">
    <parent link="RL_hip"/><child link="RL_thigh"/><origin xyz="0 0.0955 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.5236" upper="4.5379" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RL_thigh">
    <inertial>
      <origin xyz="-0.003472 -0.023021 -0.030355"/>
      <mass value="1.241"/>
      <inertia ixx="0.0059963" ixy="0.0000903" ixz="-0.0002991" iyy="0.0060013" iyz="0.0008352" izz="0.0010991"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="RL_calf_joint" type="revolute">
    <parent link="RL_thigh"/><child link="RL_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.7"/>
  </joint>
  <link name="RL_calf">
    <inertial>
      <origin xyz="0.00435 -0.000774 -0.135206"/>
      <mass value="0.194"/>
      <inertia ixx="0.0013946" ixy="0.0000005" ixz="0.0000001" iyy="0.0014155" iyz="0.0000113" izz="0.0000435"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="RL_foot_joint" type="fixed">
    <parent link="RL_calf"/><child link="RL_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="RL_foot">
    <visual><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0"/><geometry><sphere radius="0.022"/></geometry></collision>
  </link>
</robot>
