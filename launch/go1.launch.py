"""A real Go1, or its emulator, and the three stages that drive it, within config/go1.yaml."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource


def generate_launch_description():
    graph = PythonLaunchDescriptionSource(str(Path(__file__).with_name("graph.launch.py")))
    address = DeclareLaunchArgument(
        "address", default_value="", description="Of the robot, as HOST:PORT. It has no default."
    )
    return LaunchDescription(
        [address, IncludeLaunchDescription(graph, launch_arguments=[("robot", "go1")])]
    )
