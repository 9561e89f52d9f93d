"""Names and types of the topics. All but `/diagnostics`, `/clock` and `/tf…` are relative."""

JOINT_STATES = "joint_states"
IMU = "imu/data"
FOOT_FORCES = "foot_forces"
JOINT_COMMANDS = "joint_commands"
CMD_VEL, CMD_VEL_OPERATOR = "cmd_vel", "cmd_vel_operator"
BODY_POSE = "body_pose"
HDOT_TASK = "hdot_task"
ODOM = "odom"
GROUND_TRUTH = "ground_truth/odom"
STATE = "state"
PLANNER_STATE = "planner_state"
PLAN = "plan"
CONTROL_STATUS = "control_status"
PLANNED_UNTIL = "planned_until"
ROBOT_DESCRIPTION = "robot_description"
MARKERS = "markers"
SETTINGS, SIM_SETTINGS = "settings", "sim_settings"
BATTERY, TEMPERATURES, LINK = "battery_state", "motor_temperatures", "link_quality"  # real robots
SCAN = "scan"
POINTS, HEIGHT_MAP, TERRAIN_MARKERS = "points", "height_map", "terrain_markers"
LAST_RESET = "last_reset"
CLOCK = "/clock"
DIAGNOSTICS = "/diagnostics"
TF, TF_STATIC = "/tf", "/tf_static"
TIMING = "monitor/timing/"  # followed by estimator, planner, whole_body, mapper or latency
CURVES = "curves/"  # followed by a quantity of the monitor and one of its labels

RESET = "reset"  # the simulator's Trigger
SERVICES = ("stand", "lie_down", "estop", "clear_fault")  # the bridge's, all of type Trigger
CONTROLLER = "whole_body_controller"  # under this name it serves the same four, for the bridge
MAPPER = "terrain_mapper"
SHOVE = "shove"  # the status on /diagnostics, in the robot's namespace, that notes a simulated push

TYPES = {
    JOINT_STATES: "sensor_msgs/msg/JointState",
    IMU: "sensor_msgs/msg/Imu",
    FOOT_FORCES: "sensor_msgs/msg/JointState",
    JOINT_COMMANDS: "sensor_msgs/msg/JointState",
    CMD_VEL: "geometry_msgs/msg/Twist",
    CMD_VEL_OPERATOR: "geometry_msgs/msg/Twist",
    HDOT_TASK: "geometry_msgs/msg/Vector3",
    BODY_POSE: "geometry_msgs/msg/Pose",
    ODOM: "nav_msgs/msg/Odometry",
    GROUND_TRUTH: "nav_msgs/msg/Odometry",
    STATE: "std_msgs/msg/Float64MultiArray",
    PLANNER_STATE: "std_msgs/msg/Float64MultiArray",
    PLAN: "std_msgs/msg/Float64MultiArray",
    CONTROL_STATUS: "std_msgs/msg/Float64MultiArray",
    PLANNED_UNTIL: "builtin_interfaces/msg/Time",
    ROBOT_DESCRIPTION: "std_msgs/msg/String",
    SETTINGS: "std_msgs/msg/String",
    SIM_SETTINGS: "std_msgs/msg/String",
    MARKERS: "visualization_msgs/msg/MarkerArray",
    SCAN: "sensor_msgs/msg/LaserScan",
    POINTS: "sensor_msgs/msg/PointCloud2",
    HEIGHT_MAP: "std_msgs/msg/UInt8MultiArray",
    TERRAIN_MARKERS: "visualization_msgs/msg/MarkerArray",
    LAST_RESET: "builtin_interfaces/msg/Time",
    CLOCK: "rosgraph_msgs/msg/Clock",
    DIAGNOSTICS: "diagnostic_msgs/msg/DiagnosticArray",
    TF: "tf2_msgs/msg/TFMessage",
    TF_STATIC: "tf2_msgs/msg/TFMessage",
}
