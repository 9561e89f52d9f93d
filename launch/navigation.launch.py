"""The robot as a base for a stock Nav2, which you start beside it with config/nav2.yaml."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node, SetRemap

UNSTAMPED = ("humble", "iron", "jazzy")  # the distributions whose Nav2 sends a plain Twist
# Nav2 has a `plan` of its own, and looks for the transforms in its namespace.
REMAPS = {"plan": "centroidal_plan", "/tf": "tf", "/tf_static": "tf_static"}
SIMULATED = {"use_sim_time": "true", "scene": "rooms", "sim.lidar": "true"}
PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
TRUE = ("true", "yes", "on")


def generate_launch_description():
    stamped = str(os.environ.get("ROS_DISTRO") not in UNSTAMPED).lower()
    arguments = {
        "robot": ("sim", "sim, go1, go2 or backend. The arguments of its launch file apply too."),
        "namespace": ("", "Of the nodes, their topics and the transforms."),
        "joy": ("false", "true drives from a gamepad, as config/gamepad.yaml maps it."),
        "ros.cmd_vel_stamped": (stamped, "Whether cmd_vel is a TwistStamped."),
        "ros.cmd_vel_idle": ("1.0", "Seconds of zero on cmd_vel after which the robot stands."),
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=base)])


def base(context):
    given = context.launch_configurations
    if given["joy"].lower() not in ("true", "false"):
        raise RuntimeError(f"joy:={given['joy']} is refused; it must be true or false")
    defaults = SIMULATED if given["robot"] == "sim" else {}
    arguments = {name: given.get(name) or default for name, default in defaults.items()}
    if "sim.scene" in given:
        arguments.pop("scene", None)
    arguments["pendular_arguments"] = "joy"  # those that the graph must not refuse
    graph = PythonLaunchDescriptionSource(str(Path(__file__).with_name("graph.launch.py")))
    remaps = [SetRemap(src=old, dst=new) for old, new in REMAPS.items()]
    # In a group, so that a Nav2 which the same launch starts keeps its own `plan`.
    group = GroupAction(
        [*remaps, IncludeLaunchDescription(graph, launch_arguments=arguments.items())]
    )
    return [group, *(gamepad(given) if given["joy"].lower() == "true" else ())]


def gamepad(given):
    folder = get_package_share_path("pendular_control") / "config"
    mapping = str(folder / "gamepad.yaml")
    stamped = {"publish_stamped_twist": given["ros.cmd_vel_stamped"].lower() in TRUE}
    common = {"namespace": given["namespace"] or None, "parameters": [mapping, stamped]}
    if given["robot"] != "sim" and given.get("ros.network") != "subnet":
        # Or any computer could publish on `joy`, and so drive a robot that is closed to it.
        common["additional_env"] = {
            **dict.fromkeys(PROFILE_VARIABLES, str(folder / "fastdds.xml")),
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
            "ROS_STATIC_PEERS": "",
        }
    return [
        Node(package="joy", executable="game_controller_node", **common),
        Node(
            package="teleop_twist_joy",
            executable="teleop_node",
            name="teleop_twist_joy_node",
            remappings=[("cmd_vel", "cmd_vel_operator")],
            **common,
        ),
    ]
