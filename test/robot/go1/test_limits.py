from pathlib import Path

from pendular_control.core.config import Config
from pendular_control.core.config_file import read_settings
from pendular_control.robot.go1.limits import LIMITS_FILE, load_go1_config, loosened_limits


def test_the_real_robot_is_slow_and_weak_by_default():
    config = load_go1_config()
    assert config.command.max_forward <= 1 and config.guard.max_power <= 400
    assert config.go1.address == ""
    assert loosened_limits(config) == []
    assert len(loosened_limits(Config())) == len(read_settings(LIMITS_FILE))


def test_the_file_in_config_is_the_one_in_force():
    shipped = Path(__file__).parents[3] / "config" / "go1.yaml"
    assert read_settings(shipped) == read_settings(LIMITS_FILE)


def test_a_users_file_changes_only_what_it_names(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("/**:\n  ros__parameters:\n    command.max_forward: 1\n    planner.alpha: 30\n")
    config = load_go1_config(path)
    assert config.planner.alpha == 30
    assert loosened_limits(config) == ["command.max_forward is 1.0, not 0.6"]
