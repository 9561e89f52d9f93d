"""The cautious settings that every real robot starts from, and what its owner has loosened."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from pendular_control.core.config import Config, all_settings
from pendular_control.core.config_file import read_settings
from pendular_control.core.errors import InputError
from pendular_control.core.settings.declare import Value
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import load_model, model_of
from pendular_control.model.robot_model import RobotModel

LINKED = ("go1", "go2")  # the robots that have a link here, and a `limits.yaml` beside it
PRIORITY = 20  # real-time, where the system allows it

# The settings that protect the robot, by the side from which they bound it.
UPPER_LIMITS = (
    "command.max_forward",
    "command.max_backward",
    "command.max_sideways",
    "command.max_yaw_rate",
    "command.acceleration",
    "command.yaw_acceleration",
    "control.plan_timeout",
    "control.fall_angle",
    "guard.timeout",
    "guard.torque_fraction",
    "guard.speed_fraction",
    "guard.max_power",
    "guard.max_tilt",
    "guard.skill_tilt",
    "guard.allow_jumps",
    "go1.max_motor_temperature",
    "go1.max_battery_temperature",
    "go2.max_motor_temperature",
    "go2.max_battery_temperature",
    "ros.cmd_vel_timeout",
    "skills.effort",
    "terrain.max_step",
    "terrain.max_gap",
    "terrain.timeout",
    "terrain.blind_speed",
)
LOWER_LIMITS = (
    "control.damping",
    "guard.ramp_time",
    "guard.joint_margin",
    "go1.min_rate",
    "go1.min_charge",
    "go1.min_cell_voltage",
    "go2.min_rate",
    "go2.min_charge",
    "go2.min_cell_voltage",
)


def base_settings(model: RobotModel) -> dict[str, Value]:
    """What every node of a real robot gets underneath the user's settings, scaled to `model`."""
    own = model.name in LINKED and model is load_model(model.name)
    # Like every default, the limits of any other robot follow from a Go1's.
    values = read_settings(Path(__file__).with_name(model.name if own else "go1") / "limits.yaml")
    for key, value in () if own else values.items():
        if isinstance(value, float) and (setting := all_settings()[key]).sized:
            values[key] = float(f"{value * model.scale.of(setting.unit):.3g}")
    return values | {"ros.priority": PRIORITY}


def real_config(chosen: Mapping[str, object]) -> Config:
    """The user's settings, on top of the base settings of the robot that they name."""
    model = model_of(Config().updated(chosen))
    return Config().updated({**base_settings(model), **chosen})


def with_model(robot: str, chosen: Mapping[str, object]) -> dict[str, object]:
    """`chosen` for one of `LINKED`. Another model's joints and limits would wreck that robot."""
    if (model := chosen.get("robot.model", robot)) != robot:
        raise InputError(
            f"robot.model: {model!r} is refused; the {robot.title()}'s link drives only {robot}"
        )
    return {**chosen, "robot.model": robot}


def loosened_limits(config: Config, model: RobotModel | None = None) -> list[str]:
    """Each limit that `config` relaxes for a real robot, as "key is value, not default"."""
    model = model_of(config, model)
    values = fitted(config, model).as_dict()
    base = fitted(Config().updated(base_settings(model)), model).as_dict()
    return [
        f"{key} is {values[key]}, not {base[key]}"
        for keys, sign in ((UPPER_LIMITS, 1), (LOWER_LIMITS, -1))
        for key in keys
        if sign * (values[key] - base[key]) > 0  # type: ignore[operator]
    ]
