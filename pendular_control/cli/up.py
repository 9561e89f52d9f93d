"""`pendular up`."""

from __future__ import annotations

import argparse
import signal
import sys
import time
from collections.abc import Iterator
from functools import partial

from pendular_control.cli.main import BAD_INPUT
from pendular_control.cli.options import (
    add_config_options,
    add_link_options,
    add_world_options,
    link_from,
    settings_from,
    world_from,
)
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.recording.writer import check_destination
from pendular_control.ros.processes import (
    MAPPER,
    ROBOTS,
    STAGES,
    Processes,
    absolute_namespace,
    describe_exit,
    graph_settings,
    missing_ros,
    network_of,
    parameter_arguments,
)

_POLL = 0.1  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--robot",
        choices=ROBOTS,
        default="sim",
        help="what to drive; backend is your own robot (default: sim)",
    )
    add_link_options(parser)
    parser.add_argument("--viewer", action="store_true", help="open MuJoCo's viewer")
    parser.add_argument(
        "--processes", action="store_true", help="give each node a process of its own"
    )
    add_world_options(parser)
    parser.add_argument("--record", metavar="FILE.mcap", help="keep the run for `pendular report`")
    parser.add_argument("--overwrite", action="store_true", help="replace a recording that exists")
    add_config_options(parser, namespace="of the nodes and their topics, and of FILE's sections")


def run(args: argparse.Namespace) -> int:
    namespace = absolute_namespace(args.namespace or "")
    if args.scene is not None and args.robot != "sim":
        raise InputError("--scene needs --robot sim")
    overrides = settings_from(args) | world_from(args, simulated=args.robot == "sim")
    overrides |= link_from(args)
    if args.viewer:
        if args.robot != "sim":
            raise InputError("--viewer needs --robot sim")
        overrides["ros.viewer"] = True
    settings = graph_settings(args.robot, overrides)
    fitted(config := Config().updated(settings), model_of(config))  # one refusal, not four
    if problem := missing_ros():
        raise InputError(problem)
    recording = None if args.record is None else check_destination(args.record, args.overwrite)

    nodes = (f"{args.robot}_bridge", *STAGES)
    with Processes(args.robot, settings, namespace) as children:
        for node in nodes if args.processes else ():
            children.start(node)
        if args.camera or (args.robot == "sim" and config.sim.has_camera):
            children.start(MAPPER)
        if recording:
            children.record(recording, args.overwrite)
        try:
            if args.processes:
                return _await_bridge(children, nodes[0])
            from pendular_control.ros.composition import run_named

            words = ["--ros-args", "-r", f"__ns:={namespace}", *parameter_arguments(settings)]
            watch = partial(_news, children, {})
            run_named(nodes, words, network_of(args.robot, settings), watch)
        except _Refused:
            return BAD_INPUT
    return 0


class _Refused(Exception):
    """A node could not start, and has said why."""


def _news(children: Processes, reported: dict[str, int]) -> Iterator[str]:
    """A line for each process that has ended and is not yet in `reported`."""
    for name, status in children.ended().items():
        if status == BAD_INPUT:
            raise _Refused
        if name not in reported:
            reported[name] = status
            yield describe_exit(name, status)


def _await_bridge(children: Processes, bridge: str) -> int:
    """A lost stage leaves the rest running: the bridge keeps the robot damped, and says why."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    reported: dict[str, int] = {}
    while bridge not in reported:
        time.sleep(_POLL)
        lines = list(_news(children, reported))
        if signals:
            return 0
        for line in lines:
            print(f"pendular up: {line}", file=sys.stderr)
    return int(any(reported.values()))
