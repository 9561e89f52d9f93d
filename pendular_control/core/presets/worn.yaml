# A well-used robot in the simulator: `--config worn`. docs/simulator.md says where the figures
# come from. None of them has a size, so they suit any robot.
/**:
  ros__parameters:
    sim:
      delay: 0.008            # s
      jitter: 0.004           # s
      imu_shake: 1.5          # m/s^2
      imu_tilt: 0.02          # rad
      encoder_offset: 0.02    # rad
      velocity_lag: 0.004     # s
      foot_sensors: worn
      motor_strength: 0.9
      motor_spread: 0.1
      motor_damping: 1.6
      motor_lag: 0.003        # s
      joint_friction: 0.0127  # takes a Go1's joints from 0.2 to 0.5 N m
      backlash: 0.005         # rad
