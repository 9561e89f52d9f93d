import pytest

from pendular_control import Config, InputError, load_config
from pendular_control.core.config import all_settings

HEADER = "/**:\n  ros__parameters:\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **overrides):
        path = tmp_path / "settings.yaml"
        path.write_bytes(text.encode(encoding))
        return load_config(path, overrides)

    return load


def test_every_default_is_valid_and_described():
    assert Config().updated(Config().as_dict()) == Config()
    assert all(setting.description.endswith(".") for setting in all_settings().values())


@pytest.mark.parametrize("spelling", ["30", "30.0", "3e1", "3.0E+1", "'30'"])
def test_spellings_of_a_number_are_the_same(load, spelling):
    config = load(f"{HEADER}    planner:\n      alpha: {spelling}\n      horizon: {spelling}\n")
    assert (config.planner.alpha, config.planner.horizon) == (30, 30)
    assert (type(config.planner.alpha), type(config.planner.horizon)) == (float, int)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_windows_files_load_like_clean_ones(load, encoding):
    text = f"# µ\n{HEADER}    planner.lambda: 1e-6\t\n    gait.reflexes: False\n"
    config = load(text.replace("\n", "\r\n"), encoding)
    assert config == load_config(overrides={"planner.lambda": 1e-6, "gait.reflexes": False})


@pytest.mark.parametrize(
    "value", [-1, float("nan"), float("inf"), "many", True, None, [1], 10**400], ids=type
)
def test_a_bad_value_is_refused_with_key_value_and_range(value):
    with pytest.raises(InputError) as error:
        load_config(overrides={"planner.alpha": value})
    assert all(part in str(error.value) for part in ("planner.alpha", repr(value), "0 to 10000"))


@pytest.mark.parametrize("key", ["planner.alpah", "alpha", "Planner.Alpha", "control.alpha"])
def test_a_misspelt_key_names_the_nearest(key):
    with pytest.raises(InputError, match=r"set to 3.*nearest is planner\.alpha"):
        load_config(overrides={key: 3})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER}\tplanner.alpha: 1\n", "line 3.*tabs"),
        (f"{HEADER}    planner.alpha: 1\n    planner.alpha: 2\n", "line 4.*twice"),
        (f"{HEADER}    planner.alpha: 1\n    planner:\n      alpha: 2\n", "line 5.*twice"),
        (f"{HEADER}    planner.horizon: 7.5\n", "line 3.*whole number"),
        (f"{HEADER}    planner.alpha: .nan\n", "line 3.*nan"),
        (f"{HEADER}    qp.solver: gurobi\n", "daqp, osqp"),
        ("planner:\n  alpha: 1\n", "ros__parameters"),
        ("planer:\n  ros__parameters:\n    planner.alpha: 1\n", "centroidal_planner"),
        ("a: &a\n  b: *a\n", "ros__parameters"),
        ("#" * 1_000_001, "too large"),
    ],
    ids=range(10),
)
def test_a_bad_file_says_where_and_why(load, text, message):
    with pytest.raises(InputError, match=f"settings.yaml.*{message}"):
        load(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.yaml.*No such file"):
        load_config(tmp_path / "nowhere.yaml")


def test_overrides_beat_a_nodes_section_which_beats_the_wildcard(load):
    own = "centroidal_planner:\n  ros__parameters:\n    planner.alpha: 2\n    planner.gamma: 2\n"
    text = f"{own}{HEADER}    use_sim_time: false\n    planner.alpha: 1\n"
    config = load(text, **{"planner.gamma": 3})
    assert (config.planner.alpha, config.planner.gamma) == (2, 3)


@pytest.mark.parametrize("text", ["", "# nothing\n", HEADER])
def test_an_empty_file_gives_the_defaults(load, text):
    assert load(text) == Config()


def test_use_sim_time_is_a_setting_and_a_frame_prefix_must_suit_tf(load):
    assert load(f"{HEADER}    use_sim_time: true\n").ros.use_sim_time
    for prefix in ("/dog/", "my dog/"):
        with pytest.raises(InputError, match="no space, and no / first"):
            Config().updated({"ros.frame_prefix": prefix})
