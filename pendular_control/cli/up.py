"""`pendular up`."""

from __future__ import annotations

import argparse
import signal
import sys
import time

from pendular_control.cli.main import BAD_INPUT
from pendular_control.cli.options import (
    add_config_options,
    add_world_options,
    settings_from,
    world_from,
)
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.recording.writer import check_destination
from pendular_control.ros.processes import (
    ROBOTS,
    Graph,
    absolute_namespace,
    describe_exit,
    graph_settings,
    missing_ros,
)

_POLL = 0.1  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--robot",
        choices=ROBOTS,
        default="sim",
        help="what to drive; backend is your own robot (default: sim)",
    )
    parser.add_argument("--address", metavar="HOST:PORT", help="of the Go1, or of its emulator")
    parser.add_argument("--viewer", action="store_true", help="open MuJoCo's viewer")
    add_world_options(parser)
    parser.add_argument("--record", metavar="FILE.mcap", help="keep the run for `pendular report`")
    parser.add_argument("--overwrite", action="store_true", help="replace a recording that exists")
    add_config_options(parser, namespace="of the nodes and their topics, and of FILE's sections")


def run(args: argparse.Namespace) -> int:
    namespace = absolute_namespace(args.namespace or "")
    if args.scene is not None and args.robot != "sim":
        raise InputError("--scene needs --robot sim")
    overrides = settings_from(args) | world_from(args, simulated=args.robot == "sim")
    if args.address is not None:
        if args.robot != "go1":
            raise InputError("--address needs --robot go1")
        overrides["go1.address"] = args.address
    if args.viewer:
        if args.robot != "sim":
            raise InputError("--viewer needs --robot sim")
        overrides["ros.viewer"] = True
    bridge = f"{args.robot}_bridge"
    settings = graph_settings(bridge, overrides)
    fitted(config := Config().updated(settings), model_of(config))  # one refusal, not four
    if problem := missing_ros():
        raise InputError(problem)
    recording = None if args.record is None else check_destination(args.record, args.overwrite)

    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    reported: dict[str, int] = {}
    with Graph(bridge, settings, namespace) as graph:
        if args.camera or (args.robot == "sim" and config.sim.has_camera):
            graph.map_terrain()
        if recording:
            graph.record(recording, args.overwrite)
        # A lost stage leaves the rest running: the bridge keeps the robot damped, and says why.
        while bridge not in reported:
            time.sleep(_POLL)
            ended = graph.ended()
            if signals:
                return 0
            if BAD_INPUT in ended.values():  # the node has said why
                return BAD_INPUT
            for name in ended.keys() - reported.keys():
                print(f"pendular up: {describe_exit(name, ended[name])}", file=sys.stderr)
            reported = ended
    return int(any(reported.values()))
