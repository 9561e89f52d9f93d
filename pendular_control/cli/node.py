"""`pendular-node`, which is what the node executables run."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import pairwise
from pathlib import Path

from pendular_control.cli.main import BAD_INPUT
from pendular_control.core.errors import InputError

_ROS_ARGS = "--ros-args"


def namespace_of(node: str, ros_words: Sequence[str]) -> str:
    """What `-r __ns:=/name` gives a node. As in ROS, the first rule for it counts."""
    for flag, rule in pairwise(ros_words):
        name, _, value = rule.partition(":=")
        if flag in ("-r", "--remap") and name in ("__ns", f"{node}:__ns"):
            return value
    return ""


def main() -> int:
    """Run one node, and return its exit status."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))  # nothing needs undoing during imports
    # Before NumPy loads: BLAS threads would only fight the other nodes for cores.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    from pendular_control.cli.options import add_config_options, settings_from
    from pendular_control.core.config import Config
    from pendular_control.core.config_file import NODES
    from pendular_control.ros.processes import (
        RECORDER,
        ROBOTS,
        graph_settings,
        missing_ros,
        parameter_arguments,
    )

    parser = argparse.ArgumentParser(
        prog="pendular-node", description="Run one node.", epilog=f"{_ROS_ARGS} may follow."
    )
    parser.add_argument("node", choices=(*NODES, RECORDER))
    parser.add_argument(
        "--robot", choices=ROBOTS, default="sim", help="go1 applies the real robot's limits"
    )
    parser.add_argument("--record", metavar="FILE.mcap", type=Path, help="for the recorder")
    parser.add_argument("--overwrite", action="store_true", help="let it replace the file")
    parser.add_argument(
        "--if-camera", action="store_true", help="end at once if the simulator has no camera"
    )
    add_config_options(parser, namespace="")
    split = sys.argv.index(_ROS_ARGS) if _ROS_ARGS in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    args.namespace = namespace_of(args.node, sys.argv[split:])
    try:
        settings = graph_settings(f"{args.robot}_bridge", settings_from(args))
        if (args.node == RECORDER) != (args.record is not None):
            raise InputError("the recorder, and no other node, takes --record FILE.mcap")
        if args.if_camera and not Config().updated(settings).sim.has_camera:
            print(f"{args.node}: not needed, since the simulator has no camera")
            return 0
        if problem := missing_ros():
            raise InputError(problem)
    except InputError as error:
        print(f"{args.node}: {error}", file=sys.stderr)
        return BAD_INPUT
    module = import_module(f"pendular_control.ros.{args.node}")
    if args.record:
        del sys.argv[1:split]
        return int(module.main(args.record, Config().updated(settings), args.overwrite))
    sys.argv[1:split] = [_ROS_ARGS, *parameter_arguments(settings), "--"]  # rclpy reads these
    return int(module.main())


if __name__ == "__main__":
    sys.exit(main())
