"""The simulated robot and the three stages that drive it."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource

ARGUMENTS = {
    "viewer": "true opens MuJoCo's viewer.",
    "lockstep": "false lets the simulator run on without waiting, as a real robot does.",
    "model": "go1, go2, a1, or the path of a URDF or of a profile.",
    "scene": "flat, slope, stairs, rubble, slippery, payload, pushes, gaps, stones, rooms, "
    "or the path of an MJCF file.",
}


def generate_launch_description():
    graph = PythonLaunchDescriptionSource(str(Path(__file__).with_name("graph.launch.py")))
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in ARGUMENTS.items()
    ]
    return LaunchDescription(
        [*declarations, IncludeLaunchDescription(graph, launch_arguments=[("robot", "sim")])]
    )
