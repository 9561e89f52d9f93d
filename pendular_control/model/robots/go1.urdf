<?xml version="1.0"?>
<!-- A Unitree Go1 in primitive shapes. Lengths, masses, inertias and limits are Unitree's published
     figures, as MuJoCo Menagerie gives them: each rotor is counted with the link that carries it,
     and the foot with the calf. -->
<robot name="go1">
  <material name="shell"><color rgba="0.72 0.74 0.78 1"/></material>
  <material name="dark"><color rgba="0.16 0.17 0.2 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0.0223 0.002 -0.0005"/>
      <mass value="5.204"/>
      <inertia ixx="0.0168128" ixy="-0.0002297" ixz="-0.0002946" iyy="0.0630095" iyz="-0.0000419" izz="0.0716547"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.3762 0.0935 0.114"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.3762 0.0935 0.114"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.26 0.19 0.108"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.26 0.19 0.108"/></geometry></collision>
    <visual><origin xyz="0.2305 0 0" rpy="0 0 0"/><geometry><box size="0.085 0.11 0.1"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0.2305 0 0" rpy="0 0 0"/><geometry><box size="0.085 0.11 0.1"/></geometry></collision>
    <visual><origin xyz="0.274 0 0.005" rpy="0 0 0"/><geometry><box size="0.004 0.09 0.06"/></geometry><material name="dark"/></visual>
  </link>
  <link name="imu_link"/>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link"/><child link="imu_link"/><origin xyz="-0.01592 -0.06659 -0.00617"/>
  </joint>

  <joint name="FR_hip_joint" type="revolute">
    <parent link="base_link"/><child link="FR_hip"/><origin xyz="0.1881 -0.04675 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.863" upper="0.863" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FR_hip">
    <inertial>
      <origin xyz="-0.0049166 0.00762615 -8.865e-05"/>
      <mass value="0.68"/>
      <inertia ixx="0.0003994" ixy="0.0000146" ixz="0.0000012" iyy="0.0007334" iyz="-0.0000016" izz="0.0004684"/>
    </inertial>
    <visual><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="FR_thigh_joint" type="revolute">
    <parent link="FR_hip"/><child link="FR_thigh"/><origin xyz="0 -0.08 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.686" upper="4.501" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FR_thigh">
    <inertial>
      <origin xyz="-0.00304722 0.019315 -0.0305004"/>
      <mass value="1.009"/>
      <inertia ixx="0.0045988" ixy="-0.0000614" ixz="-0.0002275" iyy="0.0046892" iyz="-0.0006108" izz="0.0008174"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.213" rpy="1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.026"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="FR_calf_joint" type="revolute">
    <parent link="FR_thigh"/><child link="FR_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.818" upper="-0.888" effort="35.55" velocity="20.06"/>
  </joint>
  <link name="FR_calf">
    <inertial>
      <origin xyz="0.00429862 0.000976676 -0.146197"/>
      <mass value="0.195862"/>
      <inertia ixx="0.0014845" ixy="-0.0000006" ixz="-0.0000177" iyy="0.0014976" iyz="-0.0000036" izz="0.0000361"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="FR_foot_joint" type="fixed">
    <parent link="FR_calf"/><child link="FR_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="FR_foot">
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>

  <joint name="FL_hip_joint" type="revolute">
    <parent link="base_link"/><child link="FL_hip"/><origin xyz="0.1881 0.04675 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.863" upper="0.863" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FL_hip">
    <inertial>
      <origin xyz="-0.0049166 -0.00762615 -8.865e-05"/>
      <mass value="0.68"/>
      <inertia ixx="0.0003994" ixy="-0.0000146" ixz="0.0000012" iyy="0.0007334" iyz="0.0000016" izz="0.0004684"/>
    </inertial>
    <visual><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="FL_thigh_joint" type="revolute">
    <parent link="FL_hip"/><child link="FL_thigh"/><origin xyz="0 0.08 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.686" upper="4.501" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="FL_thigh">
    <inertial>
      <origin xyz="-0.00304722 -0.019315 -0.0305004"/>
      <mass value="1.009"/>
      <inertia ixx="0.0045988" ixy="0.0000614" ixz="-0.0002275" iyy="0.0046892" iyz="0.0006108" izz="0.0008174"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.213" rpy="1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.026"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="FL_calf_joint" type="revolute">
    <parent link="FL_thigh"/><child link="FL_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.818" upper="-0.888" effort="35.55" velocity="20.06"/>
  </joint>
  <link name="FL_calf">
    <inertial>
      <origin xyz="0.00429862 0.000976676 -0.146197"/>
      <mass value="0.195862"/>
      <inertia ixx="0.0014845" ixy="-0.0000006" ixz="-0.0000177" iyy="0.0014976" iyz="-0.0000036" izz="0.0000361"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="FL_foot_joint" type="fixed">
    <parent link="FL_calf"/><child link="FL_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="FL_foot">
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>

  <joint name="RR_hip_joint" type="revolute">
    <parent link="base_link"/><child link="RR_hip"/><origin xyz="-0.1881 -0.04675 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.863" upper="0.863" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RR_hip">
    <inertial>
      <origin xyz="0.0049166 0.00762615 -8.865e-05"/>
      <mass value="0.68"/>
      <inertia ixx="0.0003994" ixy="-0.0000146" ixz="-0.0000012" iyy="0.0007334" iyz="-0.0000016" izz="0.0004684"/>
    </inertial>
    <visual><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 -0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="RR_thigh_joint" type="revolute">
    <parent link="RR_hip"/><child link="RR_thigh"/><origin xyz="0 -0.08 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.686" upper="4.501" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RR_thigh">
    <inertial>
      <origin xyz="-0.00304722 0.019315 -0.0305004"/>
      <mass value="1.009"/>
      <inertia ixx="0.0045988" ixy="-0.0000614" ixz="-0.0002275" iyy="0.0046892" iyz="-0.0006108" izz="0.0008174"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.213" rpy="1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.026"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="RR_calf_joint" type="revolute">
    <parent link="RR_thigh"/><child link="RR_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.818" upper="-0.888" effort="35.55" velocity="20.06"/>
  </joint>
  <link name="RR_calf">
    <inertial>
      <origin xyz="0.00429862 0.000976676 -0.146197"/>
      <mass value="0.195862"/>
      <inertia ixx="0.0014845" ixy="-0.0000006" ixz="-0.0000177" iyy="0.0014976" iyz="-0.0000036" izz="0.0000361"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="RR_foot_joint" type="fixed">
    <parent link="RR_calf"/><child link="RR_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="RR_foot">
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>

  <joint name="RL_hip_joint" type="revolute">
    <parent link="base_link"/><child link="RL_hip"/><origin xyz="-0.1881 0.04675 0"/>
    <axis xyz="1 0 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.863" upper="0.863" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RL_hip">
    <inertial>
      <origin xyz="0.0049166 -0.00762615 -8.865e-05"/>
      <mass value="0.68"/>
      <inertia ixx="0.0003994" ixy="0.0000146" ixz="-0.0000012" iyy="0.0007334" iyz="0.0000016" izz="0.0004684"/>
    </inertial>
    <visual><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0.04 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.046" length="0.04"/></geometry></collision>
  </link>
  <joint name="RL_thigh_joint" type="revolute">
    <parent link="RL_hip"/><child link="RL_thigh"/><origin xyz="0 0.08 0"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-0.686" upper="4.501" effort="23.7" velocity="30.1"/>
  </joint>
  <link name="RL_thigh">
    <inertial>
      <origin xyz="-0.00304722 -0.019315 -0.0305004"/>
      <mass value="1.009"/>
      <inertia ixx="0.0045988" ixy="0.0000614" ixz="-0.0002275" iyy="0.0046892" iyz="0.0006108" izz="0.0008174"/>
    </inertial>
    <visual><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry><material name="shell"/></visual>
    <collision><origin xyz="0 0 -0.1065" rpy="0 0 0"/><geometry><box size="0.034 0.0245 0.213"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.041" length="0.032"/></geometry><material name="shell"/></visual>
    <visual><origin xyz="0 0 -0.213" rpy="1.5708 0 0"/><geometry><cylinder radius="0.018" length="0.026"/></geometry><material name="shell"/></visual>
  </link>
  <joint name="RL_calf_joint" type="revolute">
    <parent link="RL_thigh"/><child link="RL_calf"/><origin xyz="0 0 -0.213"/>
    <axis xyz="0 1 0"/><dynamics damping="0.01" friction="0.2"/>
    <limit lower="-2.818" upper="-0.888" effort="35.55" velocity="20.06"/>
  </joint>
  <link name="RL_calf">
    <inertial>
      <origin xyz="0.00429862 0.000976676 -0.146197"/>
      <mass value="0.195862"/>
      <inertia ixx="0.0014845" ixy="-0.0000006" ixz="-0.0000177" iyy="0.0014976" iyz="-0.0000036" izz="0.0000361"/>
    </inertial>
    <visual><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 -0.095" rpy="0 0 0"/><geometry><box size="0.016 0.016 0.19"/></geometry></collision>
  </link>
  <joint name="RL_foot_joint" type="fixed">
    <parent link="RL_calf"/><child link="RL_foot"/><origin xyz="0 0 -0.213"/>
  </joint>
  <link name="RL_foot">
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry><material name="dark"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
</robot>
