import pytest

from pendular_control import Config, InputError, load_config
from pendular_control.cli.main import main
from pendular_control.cli.node import namespace_of
from pendular_control.core.config import all_settings
from pendular_control.core.config_file import SettingsWarning, read_settings

NAVIGATION = """\
amcl:
  ros__parameters: {max_particles: 900, use_sim_time: true, max_particles: 800}
global_costmap:
  global_costmap:
    ros__parameters: {plugins: [static_layer], static_layer: {enabled: true}}
gz_bridge:
  ros__parameters: {config_file: bridge.yaml}
"""


def section(pattern, entries):
    return f"{pattern}:\n  ros__parameters: {{{entries}}}\n"


@pytest.fixture
def file(tmp_path):
    def file(*parts):
        (path := tmp_path / "settings.yaml").write_text("".join(parts))
        return path

    return file


@pytest.fixture
def two_robots(file):
    return file(
        section("/slow/**", "command.max_forward: 0.5"),
        section("/fast/**", "command.max_forward: 2.5"),
    )


@pytest.mark.filterwarnings("error")
def test_each_robot_gets_its_own_section(two_robots):
    for namespace, limit in (("slow", 0.5), ("/fast/", 2.5), ("slow/arm", 0.5)):
        assert load_config(two_robots, namespace=namespace).command.max_forward == limit


@pytest.mark.parametrize("namespace", [None, "/", "slower"])
def test_a_robot_without_a_section_is_warned(two_robots, namespace):
    with pytest.warns(SettingsWarning, match=r"/fast/\*\*, /slow/\*\* does not apply"):
        assert load_config(two_robots, namespace=namespace) == Config()


@pytest.mark.filterwarnings("ignore::pendular_control.core.config_file.SettingsWarning")
@pytest.mark.parametrize(
    ("pattern", "covered"),
    [
        ("/**", ["", "a", "a/b", "b"]),
        ("/*", [""]),
        ("/*/*", ["a", "b"]),
        ("/a/*", ["a"]),
        ("a/**", ["a", "a/b"]),
        ("/**/b/*", ["a/b", "b"]),
        ("/**/centroidal_planner", ["", "a", "a/b", "b"]),
        ("/*/centroidal_planner", ["a", "b"]),
        ("/centroidal_planner", [""]),
        ("/a/b/centroidal_planner", ["a/b"]),
        ("centroidal_planner", ["", "a", "a/b", "b"]),
    ],
)
def test_patterns_cover_these_namespaces(file, pattern, covered):
    path = file(section(pattern, "planner.alpha: 7"))
    assert [name for name in ("", "a", "a/b", "b") if read_settings(path, name)] == covered


def test_the_nearer_section_wins_in_any_order(file):
    parts = [
        "/a:\n  centroidal_planner:\n    ros__parameters: {planner.alpha: 4}\n",
        section("/a/**", "planner.alpha: 3, planner.gamma: 3"),
        section("centroidal_planner", "planner.alpha: 2, planner.gamma: 2, planner.lambda: 2"),
        section("/**", "planner.alpha: 1, planner.gamma: 1, planner.lambda: 1"),
    ]
    for order in (parts, parts[::-1]):
        planner = load_config(file(*order), namespace="a").planner
        assert (planner.alpha, planner.gamma, planner.lambda_) == (4, 3, 2)


def test_other_packages_sections_are_left_alone(file):
    ours = section("centroidal_planner", "planner.alpha: 7")
    assert read_settings(file(NAVIGATION, ours)) == {"planner.alpha": 7}
    with pytest.warns(SettingsWarning, match="robot_base_frame.*left to the other nodes"):
        path = file(NAVIGATION, section("/**", "robot_base_frame: base, planner.alpha: 7"))
        assert read_settings(path) == {"planner.alpha": 7}
    with pytest.warns(SettingsWarning, match="planner.alpha is left out"):
        assert read_settings(file(section("mapper", "planner.alpha: 7"))) == {}


@pytest.mark.parametrize(
    ("pattern", "key", "nearest"),
    [
        ("centroidal_planer", "planner.alpha", "centroidal_planner"),
        ("/a/State_Estimater", "estimator.leg_nois", "state_estimator"),
        ("controller", "planner.alpha", "whole_body_controller"),
        ("/**", "planer.alpha", "planner.alpha"),
        ("/**", "max_forward", "command.max_forward"),
    ],
)
def test_a_slip_is_still_refused_in_a_shared_file(file, pattern, key, nearest):
    with pytest.raises(InputError, match=f"line 9.*nearest is {nearest}"):
        load_config(file(NAVIGATION, section(pattern, f"{key}: 1")))


def test_sim_time_is_taken_if_it_is_a_setting(file):
    values = read_settings(file(section("/**", "use_sim_time: true, qos_overrides: {a: 1}")))
    assert values == dict.fromkeys({"use_sim_time"} & all_settings().keys(), True)


@pytest.mark.parametrize("use", ["{{a: *n{0}, b: *n{0}, c: *n{0}}}", "[*n{0}, *n{0}, *n{0}]"])
def test_aliases_cannot_hang_the_reader(file, use):
    lines = [f"    n{k + 1}: &n{k + 1} {use.format(k)}\n" for k in range(40)]
    with pytest.raises(InputError, match=r"aliases|not a setting"):
        load_config(file("/**:\n  ros__parameters:\n    n0: &n0 1\n", *lines, "    *n40 : 1\n"))


def test_a_node_finds_its_namespace_as_ros_does():
    words = ["--ros-args", "-r", "other:__ns:=/x", "--remap", "recorder:__ns:=/y", "-r", "__ns:=/z"]
    assert [namespace_of(node, words) for node in ("recorder", "sim_bridge")] == ["/y", "/z"]
    assert namespace_of("recorder", ["--ros-args", "-p", "__ns:=/x"]) == ""


def test_a_command_takes_the_namespace_and_warns_in_one_line(file, capsys):
    path = file(section("/a/**", "robot.model: absent.urdf"))
    assert main(["up", "--config", str(path), "--namespace", "a"]) == 2
    assert str(path.with_name("absent.urdf")) in capsys.readouterr().err
    assert main(["up", "--config", str(path), "--set", "planner.alpha=-1"]) == 2
    warning, _ = capsys.readouterr().err.splitlines()
    assert warning == f"warning: {path}: what is under /a/** does not apply without a namespace"
