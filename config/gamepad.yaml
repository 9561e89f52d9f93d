# For teleop_twist_joy, and for joy's game_controller_node. Unlike joy_node, that numbers the
# buttons and sticks alike on every pad that SDL knows, over USB and Bluetooth.
/**/game_controller_node:
  ros__parameters:
    deadzone: 0.1
    autorepeat_rate: 20.0  # a stick that is held must repeat, or the command lapses

/**/teleop_twist_joy_node:
  ros__parameters:
    require_enable_button: true
    enable_button: 9  # the left bumper is the dead-man button
    enable_turbo_button: -1  # none, because it would drive without the dead-man button
    axis_linear: {x: 1, y: 0}  # the left stick
    scale_linear: {x: 0.6, y: 0.3}  # m/s
    axis_angular: {yaw: 2}  # the right stick
    scale_angular: {yaw: 1.0}  # rad/s
