"""The graph's settings, and its nodes as child processes. Imports no ROS."""

from __future__ import annotations

import ctypes
import json
import math
import re
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.settings.control import PlannerSettings
from pendular_control.core.settings.declare import Value
from pendular_control.core.settings.robot import RobotSettings
from pendular_control.learning.network import check_policy
from pendular_control.model.profiles import model_of
from pendular_control.robot.limits import LINKED, base_settings, with_model
from pendular_control.robot.links import check_link

STAGES = ("state_estimator", "centroidal_planner", "whole_body_controller")
RECORDER, MAPPER = "recorder", "terrain_mapper"
ROBOTS = ("sim", *LINKED, "backend")  # each has a node `<name>_bridge`
_PACKAGES = (
    "rclpy",
    "std_srvs",
    "sensor_msgs",
    "nav_msgs",
    "diagnostic_msgs",
    "visualization_msgs",
)
_NAMESPACE = re.compile(r"(/[A-Za-z_]\w*)*", re.ASCII)
_EXIT_TIMEOUT = 10.0  # s
_SET_PARENT_DEATH_SIGNAL = 1  # of Linux's prctl


def missing_ros() -> str:
    """What to do about a missing ROS 2, or an empty string if it is there."""
    for package in _PACKAGES:
        if find_spec(package) is None:
            return (
                f"the nodes need ROS 2, and {package} is not installed: source your ROS 2 setup "
                'file or, if you have no ROS 2, run pip install ".[ros]" in the checkout'
            )
    return ""


def graph_settings(robot: str, chosen: Mapping[str, object]) -> dict[str, Value]:
    """The checked values that every node is started with: a real robot's limits, then `chosen`."""
    chosen = with_model(robot, chosen) if robot in LINKED else chosen
    config = Config().updated(chosen)
    if config.robot.controller != RobotSettings.controller:
        raise InputError("robot.controller is for trials; the nodes run only our own controller")
    if robot == "backend" and config.robot.backend == RobotSettings.backend:
        raise InputError("name your robot's class with --set robot.backend=module:Class")
    if robot in LINKED:
        check_link(config)
    values = config.as_dict()
    limits = {} if robot == "sim" else base_settings(model_of(config))
    if config.robot.policy:  # the planner's node must get a state whenever an action is due
        rate = check_policy(config.robot.policy, model_of(config)).rate
        limits = limits | {"planner.rate": rate * math.ceil(PlannerSettings.rate / rate)}
    return limits | {key: values[key] for key in chosen}


def network_of(robot: str | None, settings: Mapping[str, Value]) -> str:
    """How far a node reaches. A stage that is not told its robot may serve a real one."""
    network = str(settings.get("ros.network", "auto"))
    return "local" if network == "auto" and robot != "sim" else network


def absolute_namespace(namespace: str) -> str:
    """`namespace` with its leading slash, or `InputError` if ROS would refuse it."""
    name = f"/{namespace.strip('/')}"
    if not _NAMESPACE.fullmatch(name.rstrip("/")):
        raise InputError(
            f"namespace {namespace!r} is refused; use letters, digits and _, and no digit first"
        )
    return name


def parameter_arguments(settings: Mapping[str, Value]) -> list[str]:
    """`settings` as words to follow `--ros-args`."""
    pairs = (
        ("-p", f"{key}:={json.dumps(value, ensure_ascii=False)}") for key, value in settings.items()
    )
    return [word for pair in pairs for word in pair]


def start_node(
    name: str, settings: Mapping[str, Value], namespace: str = "", options: Sequence[str] = ()
) -> subprocess.Popen[bytes]:
    """Start a node, and any that `options` name first. On Linux they end with this process."""
    words = [sys.executable, "-m", "pendular_control.cli.node", name, *options, "--ros-args"]
    words += ["-r", f"__ns:={absolute_namespace(namespace)}"]
    words += parameter_arguments(settings)
    if sys.platform != "linux":
        return subprocess.Popen(words)
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        words, preexec_fn=lambda: prctl(_SET_PARENT_DEATH_SIGNAL, int(signal.SIGTERM))
    )


class Processes:
    """A context in which nodes of one graph run as child processes."""

    def __init__(self, robot: str, settings: Mapping[str, Value], namespace: str = "") -> None:
        self.processes: dict[str, subprocess.Popen[bytes]] = {}  # by the name of the first node
        self._robot, self._settings, self._namespace = f"--robot={robot}", settings, namespace

    def start(self, name: str, *others: str) -> None:
        """Start one process for these nodes."""
        options = [*others, self._robot]
        self.processes[name] = start_node(name, self._settings, self._namespace, options)

    def record(self, path: Path, overwrite: bool) -> None:
        """Start the recorder."""
        options = [self._robot, *(f"--set={key}={value}" for key, value in self._settings.items())]
        options += [f"--record={path}"] + ["--overwrite"] * overwrite
        self.processes[RECORDER] = start_node(RECORDER, {}, self._namespace, options)

    def ended(self) -> dict[str, int]:
        """The exit status of each node that has ended."""
        codes = {name: process.poll() for name, process in self.processes.items()}
        return {name: code for name, code in codes.items() if code is not None}

    def __enter__(self) -> Processes:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes.values():  # the bridge first: it damps the robot as it ends
            process.terminate()
            process.send_signal(signal.SIGCONT)
        deadline = time.monotonic() + _EXIT_TIMEOUT
        for process in self.processes.values():
            try:
                process.wait(max(deadline - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def describe_exit(name: str, status: int) -> str:
    """One line on a node that has ended."""
    how = f"by signal {-status}" if status < 0 else f"with status {status}"
    return f"{name} ended {how}"
