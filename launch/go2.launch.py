"""A real Go2, or its emulator, and the three stages that drive it, within config/go2.yaml."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource


def generate_launch_description():
    graph = PythonLaunchDescriptionSource(str(Path(__file__).with_name("graph.launch.py")))
    interface = DeclareLaunchArgument(
        "interface",
        default_value="",
        description="The network interface that leads to the robot. It has no default.",
    )
    return LaunchDescription(
        [interface, IncludeLaunchDescription(graph, launch_arguments=[("robot", "go2")])]
    )
