"""`pendular-node`, which is what the node executables run."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from pendular_control.cli.main import BAD_INPUT
from pendular_control.core.errors import InputError

_ROS_ARGS = "--ros-args"
_NEEDED_BEFORE_ROS = (
    "ros.network",
    "robot.model",
    "robot.backend",
    "robot.policy",
    "go1.address",
    "go2.interface",
)


def namespace_of(node: str, ros_words: Sequence[str]) -> str:
    """What `-r __ns:=/name` gives a node. As in ROS, the first rule for it counts."""
    for flag, rule in pairwise(ros_words):
        name, _, value = rule.partition(":=")
        if flag in ("-r", "--remap") and name in ("__ns", f"{node}:__ns"):
            return value
    return ""


def early_settings(ros_words: Sequence[str], namespace: str) -> dict[str, object]:
    """Those that decide how ROS is started, if they are given as parameters for ROS to read."""
    import yaml

    from pendular_control.core.config_file import read_settings

    given: dict[str, object] = {}
    for flag, word in pairwise(ros_words):
        name, _, value = word.partition(":=")
        if flag == "--params-file":
            given |= read_settings(word, namespace)
        elif flag in ("-p", "--param") and (key := name.split(":")[-1]) in _NEEDED_BEFORE_ROS:
            try:
                given[key] = yaml.safe_load(value)
            except yaml.YAMLError:
                raise InputError(f"{key}: {value!r} is refused; ROS reads it as YAML") from None
    return {key: given[key] for key in _NEEDED_BEFORE_ROS if key in given}


def main() -> int:
    """Run the nodes, and return the exit status."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))  # nothing needs undoing during imports
    # Before NumPy loads: BLAS threads would only fight the loop for cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from pendular_control.cli.options import add_config_options
    from pendular_control.core.config_file import NODES
    from pendular_control.ros.processes import RECORDER, ROBOTS

    parser = argparse.ArgumentParser(
        prog="pendular-node",
        description="Run a node, or several on one control thread.",
        epilog=f"{_ROS_ARGS} may follow.",
    )
    parser.add_argument("nodes", nargs="+", metavar="NODE", choices=(*NODES, RECORDER))
    parser.add_argument(
        "--robot", choices=ROBOTS, help="of the graph, if its bridge runs in another process"
    )
    parser.add_argument("--record", metavar="FILE.mcap", type=Path, help="for the recorder")
    parser.add_argument("--overwrite", action="store_true", help="let it replace the file")
    parser.add_argument(
        "--if-camera", action="store_true", help="end at once if the simulator has no camera"
    )
    add_config_options(parser, namespace="")
    split = sys.argv.index(_ROS_ARGS) if _ROS_ARGS in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    try:
        return _run(args, sys.argv[split:])
    except InputError as error:
        print(f"{args.nodes[0]}: {error}", file=sys.stderr)
        return BAD_INPUT


def _run(args: argparse.Namespace, ros_words: list[str]) -> int:
    from pendular_control.cli.options import settings_from
    from pendular_control.core.config import Config
    from pendular_control.ros import processes

    bridged = [robot for robot in processes.ROBOTS if f"{robot}_bridge" in args.nodes]
    if len(bridged) > 1:
        raise InputError("a graph has only one bridge")
    if len(args.nodes) > 1 and {processes.RECORDER, processes.MAPPER} & {*args.nodes}:
        raise InputError("the recorder and the mapper would hold up the loop, so each runs alone")
    if (processes.RECORDER in args.nodes) != (args.record is not None):
        raise InputError("the recorder, and no other node, takes --record FILE.mcap")
    robot = bridged[0] if bridged else args.robot
    args.namespace = namespace_of(args.nodes[0], ros_words)
    chosen = settings_from(args) | early_settings(ros_words, args.namespace)
    settings = processes.graph_settings(robot or "sim", chosen)
    config, network = Config().updated(settings), processes.network_of(robot, settings)
    if args.if_camera and not config.sim.has_camera:
        print(f"{args.nodes[0]}: not needed, since the simulator has no camera")
        return 0
    if problem := processes.missing_ros():
        raise InputError(problem)
    if args.record:
        from pendular_control.ros.recorder import record

        return record(args.record, config, args.overwrite, ros_words, network)
    from pendular_control.ros.composition import run_named

    ours = [_ROS_ARGS, *processes.parameter_arguments(settings), "--"]
    run_named(args.nodes, ours + ros_words, network)
    return 0


if __name__ == "__main__":
    sys.exit(main())
