"""What launch and rqt read must keep up with the code, even where neither is installed."""

import ast
import json
import re
import runpy
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import yaml

from pendular_control.cli import node
from pendular_control.core.config import all_settings
from pendular_control.core.settings.sim import SCENES
from pendular_control.messages import topics
from pendular_control.messages.frames import Frames
from pendular_control.robot.limits import real_config
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.ros import processes
from pendular_control.ros.middleware import PROFILE
from pendular_control.ros.processes import STAGES
from pendular_control.telemetry.monitor import QUANTITIES

ROOT = Path(__file__).parents[2]
LAUNCH_MODULES = (
    "launch",
    "launch.actions",
    "launch.launch_description_sources",
    "launch_ros",
    "launch_ros.actions",
    "launch_ros.ros_adapters",
    "ament_index_python.packages",
)


def constant(file, name):
    body = ast.parse((ROOT / "launch" / file).read_text(encoding="utf-8")).body
    assignments = {item.targets[0].id: item.value for item in body if isinstance(item, ast.Assign)}
    return ast.literal_eval(assignments[name])


def test_the_launch_files_name_real_nodes_settings_and_scenes():
    assert constant("graph.launch.py", "STAGES") == STAGES
    shortcuts, arguments = (
        constant("graph.launch.py", "SHORTCUTS"),
        constant("sim.launch.py", "ARGUMENTS"),
    )
    assert {key for each in shortcuts.values() for key in each.values()} <= set(all_settings())
    assert set(arguments) == set(shortcuts["sim"])
    assert arguments["scene"].split(", ")[:-1] == list(SCENES)


def test_the_perspective_plots_whole_topics_that_exist():
    text = (ROOT / "config" / "monitor.perspective").read_text(encoding="utf-8")
    assert json.loads(text)
    curves = re.findall(r"'/curves/(\w+)/(\w+)/position\[0\]'", text)
    assert curves
    for quantity, _ in curves:
        labels = tuple(label for name, label in curves if name == quantity)
        assert labels == tuple(QUANTITIES[f"monitor/{quantity}"].labels)


def test_the_manual_lists_every_monitor_topic():
    page = (ROOT / "docs" / "monitoring.md").read_text(encoding="utf-8")
    assert [
        topic for topic in QUANTITIES if f"`{topic.removeprefix('monitor/')}`" not in page
    ] == []


def test_a_launch_argument_is_checked_only_if_it_was_meant_for_our_file(monkeypatch):
    unknown = runpy.run_path(str(ROOT / "launch" / "arguments.py"))["unknown_arguments"]

    def check(package, *words):
        monkeypatch.setattr(sys, "argv", ["ros2", "launch", package, "sim.launch.py", *words])
        context = SimpleNamespace(argv=words, launch_configurations={"robot": "sim"})
        return unknown(context, {"viewer", "robot"})

    assert check("pendular_control", "viewer:=true", "gait:=bound") == {"gait": "bound"}
    assert check("a_users_package", "veiwer:=true", "map:=office.yaml") == {}
    with pytest.raises(RuntimeError, match=r"veiwer is not .* the nearest is viewer"):
        check("pendular_control", "veiwer:=true")
    with pytest.raises(RuntimeError, match="robot:=go1"):
        check("pendular_control", "robot:=go1")


def parameters(file, *names):
    section = yaml.safe_load((ROOT / "config" / file).read_text(encoding="utf-8"))
    for name in names:
        section = section[name]
    return section["ros__parameters"]


def test_nav2_and_the_gamepad_stay_within_a_real_robots_limits():
    limits = real_config({}).command
    most = [limits.max_forward, limits.max_sideways, limits.max_yaw_rate]
    smoother = parameters("nav2.yaml", "velocity_smoother")
    pad = parameters("gamepad.yaml", "/**/teleop_twist_joy_node")
    sticks = [*pad["scale_linear"].values(), pad["scale_angular"]["yaw"]]
    for asked in (smoother["max_velocity"], sticks):
        assert all(0 <= value <= limit for value, limit in zip(asked, most, strict=True))
    assert -smoother["min_velocity"][0] <= limits.max_backward
    assert smoother["max_accel"][0] <= limits.acceleration
    assert pad["require_enable_button"] and pad["enable_turbo_button"] == -1  # turbo needs no other


def test_nav2s_local_costmap_counts_heights_from_the_ground_underfoot(go1):
    frame = parameters("nav2.yaml", "local_costmap", "local_costmap")["global_frame"]
    assert (
        frame
        == parameters("nav2.yaml", "behavior_server")["local_frame"]
        == Frames(go1).odom_ground
    )


def launch_file(monkeypatch, name):
    """What it defines, with stand-ins for launch, which make a node a `dict`."""
    for module in LAUNCH_MODULES:
        monkeypatch.setitem(
            sys.modules, module, Mock(Node=dict, get_package_share_path=lambda _: ROOT)
        )
    return runpy.run_path(str(ROOT / "launch" / name))


def test_a_real_robots_gamepad_overrules_cmd_vel_and_is_closed_to_other_computers(monkeypatch):
    given = {"robot": "go1", "namespace": "", "ros.cmd_vel_stamped": "false"}
    joy, teleop = launch_file(monkeypatch, "navigation.launch.py")["gamepad"](given)
    assert joy["executable"] == "game_controller_node" and parameters(
        "gamepad.yaml", "/**/game_controller_node"
    )
    assert teleop["remappings"] == [(topics.CMD_VEL, topics.CMD_VEL_OPERATOR)]
    for each in (joy, teleop):
        assert Path(each["additional_env"]["FASTDDS_DEFAULT_PROFILES_FILE"]).samefile(PROFILE)


@pytest.mark.parametrize("moved", [True, False])
def test_rviz_follows_tf_into_a_namespace(monkeypatch, tmp_path, moved):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    start = launch_file(monkeypatch, "monitor.launch.py")["open_when_ready"]
    graph = Mock(count_publishers=lambda topic: moved or topic != "/dog/tf")
    start.__globals__["get_ros_node"] = lambda _: graph
    given = {"namespace": "dog", "frame_prefix": "dog/", "rviz": "true", "use_sim_time": ""}
    _, rviz = start(SimpleNamespace(launch_configurations=given))
    assert ({"/tf:=/dog/tf", "/tf_static:=/dog/tf_static"} < {*rviz["ros_arguments"]}) == moved
    shown = Path(rviz["arguments"][1]).read_text(encoding="utf-8")
    assert "Fixed Frame: dog/odom" in shown and "TF Prefix: dog\n" in shown


@pytest.mark.parametrize("costmap", ["local_costmap", "global_costmap"])
def test_nav2s_footprint_covers_the_standing_robot(costmap):
    corners = json.loads(parameters("nav2.yaml", costmap, costmap)["footprint"])
    simulator = Simulator()
    places = simulator.data.geom_xpos[simulator.model.geom_bodyid > 0, :2]
    assert (np.min(corners, axis=0) < places - 0.05).all()
    assert (np.max(corners, axis=0) > places + 0.05).all()


def launched(monkeypatch, **arguments):
    """The arguments of each node that graph.launch.py starts."""
    given = {"robot": "sim", "namespace": "", "config": "", "record": "", "camera": "false"}
    given["composed"] = "true"
    nodes = launch_file(monkeypatch, "graph.launch.py")["nodes"]
    started = nodes(SimpleNamespace(launch_configurations=given | arguments))
    return {each["executable"]: each["arguments"] for each in started}


@pytest.mark.parametrize(
    ("arguments", "maps"),
    [
        ({}, False),
        ({"config": "worn"}, False),
        ({"config": "worn", "camera": "true"}, True),
        ({"config": "worn,stones.yaml"}, True),
        ({"scene": "gaps"}, True),
        ({"points": "/camera/camera/depth/color/points"}, True),
        ({"sim.camera": "True"}, True),
    ],
)
def test_launch_maps_whenever_the_simulator_has_a_camera(arguments, maps, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stones.yaml").write_text("/**:\n  ros__parameters:\n    sim.scene: stones\n")
    mapper = Mock()
    if words := launched(monkeypatch, **arguments).get("terrain_mapper"):
        monkeypatch.setattr(sys, "argv", ["pendular-node", "terrain_mapper", *words])
        monkeypatch.setitem(sys.modules, "pendular_control.ros.composition", mapper)
        monkeypatch.setattr(node, "signal", Mock())
        monkeypatch.setattr(processes, "missing_ros", lambda: "")
        assert node.main() == 0
    assert mapper.run_named.called == maps


def test_launch_composes_the_nodes_unless_it_is_told_not_to(monkeypatch):
    assert launched(monkeypatch) == {"sim_bridge": [*STAGES, "--robot", "sim"]}
    assert list(launched(monkeypatch, composed="false")) == ["sim_bridge", *STAGES]
