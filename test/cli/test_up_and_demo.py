import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from pendular_control.cli.main import main
from pendular_control.cli.node import early_settings
from pendular_control.core.config_file import NODES, read_settings
from pendular_control.ros import middleware, processes

ROOT = Path(__file__).parents[2]
SHORT_TOUR = ["demo", "--no-viewer", "--vx", "1", "--duration", "2"]


def assert_tour_was_followed(output):
    done = [float(x) for pair in re.findall(r"did (\S+) m/s, (\S+) rad/s", output) for x in pair]
    assert done == pytest.approx([0.8, 0, 0.5, 0.8, 1, 0, 0, 0], abs=0.1)
    assert "The robot stands" in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("up --set planner.alpha=-1", "planner.alpha: '-1' is refused"),
        ("up --set ros.network=lan", "ros.network: 'lan' is refused"),
        ("up --robot go1", "has no default"),
        ("up --robot go2", "interface is missing, and has no default"),
        ("up --robot go2 --interface eht0", "'eht0' does not exist; this computer has lo"),
        ("up --robot go2 --interface lo --model go1", "the Go2's link drives only go2"),
        ("up --interface lo", "--interface needs --robot go2"),
        ("up --robot go1 --address 127.0.0.1", "must be HOST:PORT"),
        ("up --address 127.0.0.1:9", "--address needs --robot go1"),
        ("up --robot go1 --address 127.0.0.1:9 --scene stairs", "--scene needs --robot sim"),
        ("up --scene stair", "sim.scene: 'stair' is refused"),
        ("up --model go3", "robot.model: 'go3' is no file"),
        ("up --namespace 9-lives", "namespace '9-lives' is refused"),
        ("up --config missing.yaml", "missing.yaml: cannot be read"),
        ("demo --vx nan", "vx must be a finite number"),
        ("demo --duration 0", "--duration 0.0 must be from"),
    ],
)
def test_bad_input_starts_nothing(words, message, capsys, monkeypatch):
    monkeypatch.setattr(processes, "start_node", lambda *_: pytest.fail("a node was started"))
    assert main(words.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_real_robot_gets_its_limits_under_the_users_settings():
    chosen = {"guard.max_power": 123, "go1.address": "127.0.0.1:9", "planner.alpha": "3e1"}
    expected = {"guard.max_power": 123.0, "planner.alpha": 30.0, "go1.address": "127.0.0.1:9"}
    settings = processes.graph_settings("go1", chosen)
    limits = read_settings(ROOT / "config" / "go1.yaml")
    assert settings == limits | expected | {"ros.priority": 20, "robot.model": "go1"}
    assert processes.graph_settings("sim", {}) == {}


def test_confinement_leaves_no_way_to_another_machine():
    for _ in range(500):
        environment = {"ROS_DOMAIN_ID": "42", "ROS_STATIC_PEERS": "robot", "ROS_DISTRO": "humble"}
        middleware.isolate(environment)
        assert environment.pop("ROS_DOMAIN_ID") not in ("0", "42")
        assert environment == {
            "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
            "ROS_LOCALHOST_ONLY": "1",
            "ROS_DISTRO": "humble",
            "SKIP_DEFAULT_XML_FILE": "1",
        }


def test_a_node_reads_what_it_needs_before_ros_from_the_arguments_for_ros(tmp_path):
    (file := tmp_path / "robot.yaml").write_text(
        "/**:\n  ros__parameters:\n    ros.network: subnet"
    )
    words = [
        "--ros-args",
        "--params-file",
        str(file),
        "-p",
        "go1_bridge:go1.address:='127.0.0.1:9'",
    ]
    assert early_settings(words, "") == {"ros.network": "subnet", "go1.address": "127.0.0.1:9"}


@pytest.mark.parametrize("node", NODES)
def test_each_executable_starts_its_own_node_from_any_prefix(node, tmp_path):
    prefix = tmp_path / "a prefix"
    entry, script = prefix / "bin/pendular-node", prefix / "lib/pendular_control" / node
    for path in (entry, script):
        path.parent.mkdir(parents=True)
    entry.write_text('#!/bin/sh\nprintf "%s," "$@"\n')
    entry.chmod(0o755)
    script.symlink_to(ROOT / "scripts" / node)
    assert subprocess.check_output([script, "a b"], text=True) == f"{node},a b,"


def test_the_demo_drives_the_graph():
    pytest.importorskip("rclpy")
    words = [sys.executable, "-m", "pendular_control.cli", *SHORT_TOUR]
    words += ["--set", "ros.lockstep_timeout=60"]
    environment = os.environ | {"ROS_DOMAIN_ID": "0"}
    result = subprocess.run(words, capture_output=True, text=True, env=environment, timeout=1200)
    assert result.returncode == 0, result.stderr
    assert re.search(r"four ROS 2 nodes, in domain [1-9]", result.stdout)
    assert_tour_was_followed(result.stdout)


def test_the_demo_says_when_it_runs_without_ros(capsys, monkeypatch):
    monkeypatch.setattr(processes, "find_spec", lambda _: None)
    assert main(SHORT_TOUR) == 0
    output = capsys.readouterr().out
    assert "without ROS" in output
    assert_tour_was_followed(output)
    assert main(["up"]) == 2
    assert "rclpy is not installed" in capsys.readouterr().err
