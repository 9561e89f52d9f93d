<?xml version="1.0"?>
<package format="3">
  <name>pendular_control</name>
  <version>0.1.0</version>
  <description>Walking and running control for the Unitree Go1 and Go2, in Python and ROS 2</description>
  <maintainer email="maintainers@example.org">pendular_control maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The Python libraries, such as MuJoCo, Numba and the solvers, come from pip: see setup.py. -->
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <!-- Only monitor.launch.py needs these. -->
  <exec_depend>rqt_gui</exec_depend>
  <exec_depend>rqt_plot</exec_depend>
  <exec_depend>rqt_reconfigure</exec_depend>
  <exec_depend>rqt_runtime_monitor</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <!-- Only navigation.launch.py with joy:=true needs these. -->
  <exec_depend>joy</exec_depend>
  <exec_depend>teleop_twist_joy</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
