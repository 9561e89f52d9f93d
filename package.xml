<?xml version="1.0"?>
<package format="3">
  <name>pendular_control</name>
  <version>0.1.0</version>
  <description>Walking and running control for the Unitree Go1, in Python and ROS 2</description>
  <maintainer email="maintainers@example.org">pendular_control maintainers</maintainer>
  <license>Apache-2.0</license>
  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
