# Limits for a real Go2. go2.launch.py and `pendular up --robot go2` apply them to every node,
# and go2_bridge applies them however it is started. Your own settings file goes on top: copy
# the line that you want to change into it, and raise one limit at a time.
/**:
  ros__parameters:
    robot:
      model: go2
    command:
      max_forward: 0.6      # m/s
      max_backward: 0.3     # m/s
      max_sideways: 0.3     # m/s
      max_yaw_rate: 1.0     # rad/s
      acceleration: 1.0     # m/s^2
    guard:
      ramp_time: 0.5        # s
      torque_fraction: 0.7  # of the rated torque
      speed_fraction: 0.8   # of the rated joint speed
      max_power: 400.0      # W
      joint_margin: 0.03    # rad
      max_tilt: 0.7         # rad
      allow_jumps: false    # no jump or flip has run on a real robot
