"""The settings as ROS parameters."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor

from pendular_control.core.config import SIM_TIME, Config, all_settings, find_setting
from pendular_control.core.config_file import OWNED_BY_ROS
from pendular_control.core.errors import InputError
from pendular_control.core.settings.declare import Setting
from pendular_control.model.fitting import settings_for
from pendular_control.model.robot_model import RobotModel

# Each key is a parameter of one node of a graph. The others follow its changes.
PREFIXES = {
    "sim_bridge": (
        "robot.model",
        "robot.backend",
        "guard.",
        "sim.",
        "ros.lockstep",
        "ros.network",
        "ros.priority",
        "ros.viewer",
    ),
    "go1_bridge": ("guard.", "go1.", "ros.network", "ros.priority"),
    "go2_bridge": ("guard.", "go2.", "ros.network", "ros.priority"),
    "backend_bridge": (
        "robot.model",
        "robot.backend",
        "guard.",
        "go1.max_",
        "go1.min_c",
        "go2.max_",
        "go2.min_c",
        "ros.network",
        "ros.priority",
    ),
    "state_estimator": ("estimator.", "ros.frame_prefix", "ros.odom_tf"),
    "centroidal_planner": (
        "robot.policy",
        "planner.",
        "gait.",
        "gaits.",
        "skills.",
        "command.",
        "terrain.use_map",
        "terrain.max_",
        "terrain.timeout",
        "terrain.blind_speed",
        "qp.",
        "ros.cmd_vel",
        "ros.monitor",
    ),
    "terrain_mapper": ("terrain.memory", "terrain.camera_"),
    "whole_body_controller": ("control.",),
}


def settings_of(node: str, config: Config, model: RobotModel) -> dict[str, Setting]:
    """The declarations of one node's parameters, in the order in which rqt lists them."""
    gaits = {key: find_setting(key) for key, _ in config.gaits}
    settings = {**all_settings(), **settings_for(model), **gaits}
    return {
        key: settings[key] for start in PREFIXES[node] for key in settings if key.startswith(start)
    }


def descriptor(setting: Setting) -> Any:
    """What `ros2 param describe` prints and rqt_reconfigure builds its slider from."""
    unit = f" [{setting.unit}]" if setting.unit else ""
    result = ParameterDescriptor(
        description=setting.description + unit,
        additional_constraints=setting.valid,
        read_only=not setting.live,
    )
    if type(setting.default) is float:
        low, high = float(setting.low), float(setting.high)
        result.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    elif type(setting.default) is int:
        low, high = int(setting.low), int(setting.high)
        result.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    return result


def ours(values: Mapping[str, object]) -> dict[str, object]:
    """`values` without the parameters that only rclpy reads."""
    return {k: v for k, v in values.items() if k == SIM_TIME or not k.startswith(OWNED_BY_ROS)}


def check_changeable(node: str, key: str, value: object) -> None:
    """Raise `InputError` unless `key` may change on this node while it runs."""
    setting = find_setting(key, value)
    if setting.live and not key.startswith((SIM_TIME, *PREFIXES[node])):
        owners = " or ".join(name for name, start in PREFIXES.items() if key.startswith(start))
        raise InputError(f"{key} is not a parameter of {node}; set it on {owners}")
    if not setting.live:
        raise InputError(f"{key}: {value!r} is refused; it can be set only at start-up")
