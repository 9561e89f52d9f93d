"""A bridge and the three stages. The other launch files include this.

No launch file imports the package: `ros2` may run on the system's Python while the package lives in
a virtual environment. So the nodes check the settings.
"""

from pathlib import Path
from runpy import run_path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

STAGES = ("state_estimator", "centroidal_planner", "whole_body_controller")
unknown_arguments = run_path(str(Path(__file__).with_name("arguments.py")))["unknown_arguments"]
BAD_INPUT = 2  # a node's exit status
ARGUMENTS = ("robot", "namespace", "config", "record", "camera", "composed")
SIGHTED = ("gaps", "stones")  # the scenes that turn the camera on
SHORTCUTS = {
    "sim": {
        "viewer": "ros.viewer",
        "lockstep": "ros.lockstep",
        "scene": "sim.scene",
        "model": "robot.model",
    },
    "go1": {"address": "go1.address"},
    "go2": {"interface": "go2.interface"},
    "backend": {},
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
                description="Settings: ROS 2 parameter files or the preset worn, with commas. "
                "A single setting may be given by its key, as in planner.alpha:=30.",
            ),
            DeclareLaunchArgument(
                "policy", default_value="", description="A learned policy's YAML file."
            ),
            DeclareLaunchArgument(
                "record", default_value="", description="A new .mcap file for `pendular report`."
            ),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="",
                description="true has the simulator publish /clock.",
            ),
            DeclareLaunchArgument(
                "camera",
                default_value="false",
                choices=["true", "false"],
                description="true walks by the depth camera on the topic `points`.",
            ),
            DeclareLaunchArgument(
                "points",
                default_value="",
                description="Walks by the clouds on this topic instead. A RealSense's is "
                "/camera/camera/depth/color/points.",
            ),
            DeclareLaunchArgument(
                "composed",
                default_value="true",
                choices=["true", "false"],
                description="false gives each node a process of its own.",
            ),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context):
    given = context.launch_configurations
    robot = given["robot"]
    settings = {key: value for key, value in given.items() if "." in key}
    # An argument that is left out is empty, so that it does not overrule the settings file.
    shortcuts = {
        "use_sim_time": "use_sim_time",
        "points": "terrain.camera_topic",
        "policy": "robot.policy",
        **SHORTCUTS[robot],
    }
    settings |= {key: given[name] for name, key in shortcuts.items() if given.get(name)}
    unknown = unknown_arguments(
        context, {*ARGUMENTS, *shortcuts, *given.get("pendular_arguments", "").split()}
    )
    unknown = {key: value for key, value in unknown.items() if "." not in key}
    settings |= unknown
    camera = given["camera"] == "true" or "terrain.camera_topic" in settings
    if camera and robot == "sim":
        settings["sim.camera"] = "true"
    may_see = given["config"] or "sim.camera" in settings or settings.get("sim.scene") in SIGHTED
    words = ["--robot", robot, *(f"--set={key}={value}" for key, value in settings.items())]
    if given["config"]:
        words.append(f"--config={given['config']}")

    def node(name, on_exit=None, options=()):
        return Node(
            package="pendular_control",
            executable=name,
            namespace=given["namespace"] or None,
            arguments=[*options, *words],
            output="screen",
            on_exit=on_exit,
        )

    if unknown:  # one node is enough to refuse it, and to name the nearest setting
        return [node(f"{robot}_bridge", bridge_ended)]
    if given["composed"] == "true":
        actions = [node(f"{robot}_bridge", bridge_ended, STAGES)]
    else:
        actions = [node(f"{robot}_bridge", bridge_ended), *map(node, STAGES)]
    if camera:
        actions.append(node("terrain_mapper"))
    elif robot == "sim" and may_see:  # only a node can read the settings, and so tell
        actions.append(node("terrain_mapper", options=["--if-camera"]))
    if given["record"]:
        actions.append(node("recorder", recorder_ended, [f"--record={given['record']}"]))
    return actions


def recorder_ended(event, context):
    """A refused file ends the launch at once. A disk that fills later must not drop the robot."""
    if event.returncode == BAD_INPUT and not context.is_shutdown:
        raise RuntimeError("the recorder cannot start; its message is above")


def bridge_ended(event, context):
    if context.is_shutdown:
        return None
    if event.returncode:
        raise RuntimeError("the bridge has failed; its message is above")
    return Shutdown(reason="the bridge has ended")
