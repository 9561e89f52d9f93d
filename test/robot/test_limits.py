from pathlib import Path

import pytest

from pendular_control.core.config import all_settings
from pendular_control.core.config_file import read_settings
from pendular_control.model.profiles import load_model
from pendular_control.robot.limits import (
    LOWER_LIMITS,
    UPPER_LIMITS,
    base_settings,
    loosened_limits,
    real_config,
)

NO_LIMITS = {"go1.address", "go1.local_port", "go1.foot_counts_per_newton"}
NO_LIMITS |= {"go2.interface", "go2.domain", "go2.simulated", "go2.foot_counts_per_newton"}


def test_the_go1_is_slow_and_weak_by_default():
    config = real_config({})
    assert (config.command.max_forward, config.guard.max_power) == (0.6, 400)
    assert config.go1.address == ""
    assert loosened_limits(config) == []


@pytest.mark.parametrize("robot", ["go1", "go2"])
def test_the_file_in_config_is_the_one_in_force(robot):
    shipped = read_settings(Path(__file__).parents[2] / "config" / f"{robot}.yaml")
    assert base_settings(load_model(robot)) == shipped | {"ros.priority": 20}


def test_another_robot_gets_the_same_caution_at_its_own_size(odd_urdf, odd):
    config = real_config({"robot.model": str(odd_urdf)})
    assert odd.scale.mass > 2
    assert config.command.max_forward == pytest.approx(0.6 * odd.scale.speed, rel=0.01)
    assert config.guard.max_power == pytest.approx(400 * odd.scale.mass * odd.scale.speed, rel=0.01)
    assert config.guard.torque_fraction == 0.7 and not config.guard.allow_jumps
    assert loosened_limits(config) == []


def test_a_users_file_changes_only_what_it_names(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("/**:\n  ros__parameters:\n    command.max_forward: 1\n    planner.alpha: 30\n")
    config = real_config(read_settings(path))
    assert config.planner.alpha == 30
    assert loosened_limits(config) == ["command.max_forward is 1.0, not 0.6"]


def test_no_limit_is_left_out():
    sections = ("guard.", "command.", "go1.", "go2.")
    limits = {key for key in all_settings() if key.startswith(sections)}
    assert limits - {*UPPER_LIMITS, *LOWER_LIMITS} == NO_LIMITS


@pytest.mark.parametrize(
    ("key", "looser", "tighter"),
    [
        ("guard.timeout", 2, 0.02),
        ("guard.ramp_time", 0, 1),
        ("guard.joint_margin", -0.1, 0.1),
        ("guard.allow_jumps", True, False),
        ("command.yaw_acceleration", 10, 1),
        ("control.plan_timeout", 0.3, 0.1),
        ("go1.min_rate", 0, 400),
        ("go1.min_charge", 0, 30),
        ("go1.min_cell_voltage", 2.5, 3.4),
        ("go1.max_motor_temperature", 85, 50),
        ("go1.max_battery_temperature", 70, 50),
        ("ros.cmd_vel_timeout", 5, 0.2),
    ],
)
def test_a_limit_is_named_only_when_it_is_looser(key, looser, tighter):
    (line,) = loosened_limits(real_config({key: looser}))
    assert line.startswith(f"{key} is {looser}")
    assert loosened_limits(real_config({key: tighter})) == []
