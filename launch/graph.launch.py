"""A bridge and the three stages. sim.launch.py and go1.launch.py include this.

No launch file imports the package: `ros2` may run on the system's Python while the package lives in
a virtual environment. So the nodes check the settings.
"""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

STAGES = ("state_estimator", "centroidal_planner", "whole_body_controller")
SHORTCUTS = {
    "sim": {"viewer": "ros.viewer", "lockstep": "ros.lockstep", "scene": "sim.scene"},
    "go1": {"address": "go1.address"},
}


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", default_value="sim", choices=list(SHORTCUTS)),
            DeclareLaunchArgument(
                "namespace", default_value="", description="Of the nodes and their topics."
            ),
            DeclareLaunchArgument(
                "config",
                default_value="",
                description="Settings, as a ROS 2 parameter file. "
                "A single setting may be given by its key, as in planner.alpha:=30.",
            ),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context):
    given = context.launch_configurations
    robot = given["robot"]
    settings = {key: value for key, value in given.items() if "." in key}
    # An argument that is left out is empty, so that it does not overrule the settings file.
    settings |= {key: given[name] for name, key in SHORTCUTS[robot].items() if given.get(name)}
    words = ["--robot", robot, *(f"--set={key}={value}" for key, value in settings.items())]
    if given["config"]:
        words.append(f"--config={given['config']}")
    return [
        Node(
            package="pendular_control",
            executable=name,
            namespace=given["namespace"] or None,
            arguments=words,
            output="screen",
            on_exit=None if name in STAGES else bridge_ended,
        )
        for name in (f"{robot}_bridge", *STAGES)
    ]


def bridge_ended(event, context):
    if context.is_shutdown:
        return None
    if event.returncode:
        raise RuntimeError("the bridge has failed; its message is above")
    return Shutdown(reason="the bridge has ended")
