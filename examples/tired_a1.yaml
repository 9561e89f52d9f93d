# A robot profile: a URDF, and the keywords that mend it. This A1 has weak motors and big feet.
#   pendular sim --set robot.model=examples/tired_a1.yaml --vx 1
urdf: ../pendular_control/model/robots/a1.urdf  # from this file
home: [0, 0.8, -1.6]  # hip, thigh and calf of every leg; or 12 numbers, FR, FL, RR, RL
torque_limit: [20, 20, 25]  # N m
speed_limit: 18  # rad/s
foot_radius: 0.025  # m
armature: 0.01  # kg m², the rotor as seen from the joint
