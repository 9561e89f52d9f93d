import argparse
from pathlib import Path

import pytest

from pendular_control import InputError, load_config
from pendular_control.cli.options import add_config_options, config_from
from pendular_control.core.config import find_setting
from pendular_control.core.config_file import preset_names, read_preset, read_settings

MINE = "/**:\n  ros__parameters: {sim.delay: 0.02}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.yaml").write_text(MINE)


@pytest.mark.parametrize("name", preset_names())
def test_a_preset_is_in_config_too_and_suits_any_robot(name):
    assert read_settings(Path(__file__).parents[2] / "config" / f"{name}.yaml") == read_preset(name)
    assert not any(find_setting(key).sized for key in read_preset(name))


def test_the_later_file_wins_and_one_setting_wins_over_all():
    assert load_config("mine.yaml,worn").sim.delay == 0.008
    both = load_config("worn,mine.yaml", {"sim.jitter": 0})
    assert (both.sim.delay, both.sim.backlash, both.sim.jitter) == (0.02, 0.005, 0)
    add_config_options(parser := argparse.ArgumentParser())
    words = ["--config", "worn", "--config", "mine.yaml", "--set", "sim.jitter=0"]
    assert config_from(parser.parse_args(words)) == both


@pytest.mark.parametrize("name", ["worn", "a,b.yaml"])
def test_a_file_of_the_very_name_goes_first(name):
    Path(name).write_text(MINE)
    assert read_settings(name) == {"sim.delay": 0.02}


def test_a_folder_does_not_hide_a_preset():
    Path("worn").mkdir()
    assert read_settings("worn") == read_preset("worn")


@pytest.mark.parametrize(
    ("name", "reason"),
    [("wron", "nearest preset is worn"), ("worn,", "is empty"), ("worn,x.yaml", "^x.yaml: cannot")],
)
def test_a_bad_name_is_refused(name, reason):
    with pytest.raises(InputError, match=reason):
        load_config(name)
