# A gait that holds the front right leg up.
#   pendular sim --config examples/three_legs.yaml --vx 0.4
/**:
  ros__parameters:
    planner.gait: tripod
    gaits.tripod:
      phase: [0.0, 0.5, 0.5, 0.0]  # when each of FR, FL, RR and RL lands
      duty: [0.0, 0.55, 0.55, 0.5]  # its share of the stride on the ground
      period: 0.3
      top_speed: 0.8
