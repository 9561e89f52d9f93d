# For joy and teleop_twist_joy, with the numbers of an Xbox pad on Linux.
/**/joy_node:
  ros__parameters:
    deadzone: 0.1
    autorepeat_rate: 20.0  # a stick that is held must repeat, or cmd_vel lapses

/**/teleop_twist_joy_node:
  ros__parameters:
    require_enable_button: true
    enable_button: 4  # the left bumper is the dead-man button
    enable_turbo_button: -1  # none, because it would drive without the dead-man button
    axis_linear: {x: 1, y: 0}  # the left stick
    scale_linear: {x: 0.6, y: 0.3}  # m/s
    axis_angular: {yaw: 3}  # the right stick
    scale_angular: {yaw: 1.0}  # rad/s
