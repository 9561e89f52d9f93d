"""What the launch files share. Only they import this, since only they have `launch`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription  # type: ignore[attr-defined]
from pendular_control.core.config import all_settings
from pendular_control.ros.processes import STAGES, absolute_namespace, graph_settings

PACKAGE = "pendular_control"


def graph_launch(bridge: str, shortcuts: Mapping[str, str]) -> Any:
    """A launch description of `bridge` and the three stages.

    `shortcuts` maps launch arguments to the settings that they set. Any setting may also be given
    under its own key, as in `planner.alpha:=30`.
    """
    settings = all_settings()
    arguments = {
        "namespace": "Namespace of the nodes and their topics.",
        "config": "Settings, as a ROS 2 parameter file.",
    }
    for name, key in shortcuts.items():
        setting = settings[key]
        usual = f" Usually {str(setting.default).lower()}." if setting.default != "" else ""
        arguments[name] = f"{key}, {setting.valid}. {setting.description}{usual}"
    # Empty defaults, so that an argument that is left out does not overrule the settings file.
    declarations = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in arguments.items()
    ]
    nodes = OpaqueFunction(function=_nodes, args=[bridge, shortcuts])
    return LaunchDescription([*declarations, nodes])


def _nodes(context: Any, bridge: str, shortcuts: Mapping[str, str]) -> list[Any]:
    given = context.launch_configurations
    sections = tuple({key.split(".")[0] + "." for key in all_settings()})
    overrides = {key: value for key, value in given.items() if key.startswith(sections)}
    overrides |= {key: given[name] for name, key in shortcuts.items() if given[name]}
    namespace = absolute_namespace(given["namespace"])[1:]  # relative, so that it can be pushed
    values = graph_settings(bridge, given["config"], overrides)
    parameters = {
        key: ParameterValue(value, value_type=type(value)) for key, value in values.items()
    }
    return [
        Node(
            package=PACKAGE,
            executable=name,
            namespace=namespace or None,
            parameters=[parameters] if parameters else None,
            output="screen",
            on_exit=Shutdown(reason=f"{bridge} has ended") if name == bridge else None,
        )
        for name in (bridge, *STAGES)
    ]
