# Nav2 of Jazzy or Kilted on a Go1, within the speeds of go1.yaml. What is left out keeps Nav2's
# default. The base frame is base_footprint, which stays level while the trunk sways.
amcl:
  ros__parameters:
    base_frame_id: base_footprint
    robot_model_type: nav2_amcl::OmniMotionModel  # a gamepad can make it step sideways
    laser_max_range: 12.0
    set_initial_pose: true  # the origin, where the simulator starts

bt_navigator:
  ros__parameters:
    robot_base_frame: base_footprint

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    # The trunk's own sway is not a motion to continue.
    min_x_velocity_threshold: 0.03
    min_y_velocity_threshold: 0.1
    min_theta_velocity_threshold: 0.05
    progress_checker_plugins: [progress]
    goal_checker_plugins: [goal]
    controller_plugins: [FollowPath]
    progress:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.3
      movement_time_allowance: 15.0
    goal:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.15
      yaw_goal_tolerance: 0.2
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.6
      lookahead_dist: 0.6
      use_rotate_to_heading: true
      rotate_to_heading_angular_vel: 1.0
      max_angular_accel: 6.0
      inflation_cost_scaling_factor: 4.0

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom_ground  # heights count from the ground underfoot, which in odom they do not
      robot_base_frame: base_footprint
      footprint: "[[0.36, 0.22], [0.36, -0.22], [-0.44, -0.22], [-0.44, 0.22]]"
      rolling_window: true
      width: 4
      height: 4
      resolution: 0.05
      update_frequency: 5.0
      publish_frequency: 2.0
      plugins: [obstacles, inflation]
      obstacles:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: 0.1  # a trunk that pitches points beams at the floor
          max_obstacle_height: 2.0
      inflation:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.6
        cost_scaling_factor: 4.0

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map  # AMCL and slam_toolbox keep its zero of height at base_footprint
      robot_base_frame: base_footprint
      footprint: "[[0.36, 0.22], [0.36, -0.22], [-0.44, -0.22], [-0.44, 0.22]]"
      resolution: 0.05
      update_frequency: 1.0
      publish_frequency: 1.0
      track_unknown_space: true
      plugins: [map, obstacles, inflation]
      map:
        plugin: nav2_costmap_2d::StaticLayer
        map_subscribe_transient_local: true
      obstacles:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: 0.1
          max_obstacle_height: 2.0
      inflation:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.6
        cost_scaling_factor: 4.0

map_server:
  ros__parameters:
    yaml_filename: ""  # Nav2's launch argument `map` fills this in

behavior_server:
  ros__parameters:
    local_frame: odom_ground
    robot_base_frame: base_footprint
    max_rotational_vel: 1.0
    min_rotational_vel: 0.3
    rotational_acc_lim: 3.0

velocity_smoother:
  ros__parameters:
    max_velocity: [0.6, 0.3, 1.0]
    min_velocity: [-0.3, -0.3, -1.0]
    max_accel: [1.0, 1.0, 3.0]
    max_decel: [-1.0, -1.0, -3.0]

collision_monitor:
  ros__parameters:
    base_frame_id: base_footprint
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    polygons: [body]
    body:
      type: polygon
      action_type: approach
      footprint_topic: local_costmap/published_footprint
      time_before_collision: 1.0
    observation_sources: [scan]
    scan:
      type: scan
      topic: scan

docking_server:  # Nav2 starts it even where there is no dock, and it needs a plug-in
  ros__parameters:
    base_frame: base_footprint
    dock_plugins: [dock]
    dock:
      plugin: opennav_docking::SimpleChargingDock
