"""`pendular demo`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Mapping

from pendular_control.cli.options import add_config_options, settings_from
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.settings.declare import Value
from pendular_control.core.types import Command
from pendular_control.ros import processes
from pendular_control.ros.middleware import isolate
from pendular_control.studies.tour import SCORED, Phase, TourStopped, tour_in_process

_MAX_DURATION = 3600.0  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vx", type=float, default=2.0, help="m/s of the run (default: 2)")
    parser.add_argument("--duration", type=float, default=4.0, help="s of the run (default: 4)")
    parser.add_argument("--no-viewer", action="store_true", help="even if there is a display")
    add_config_options(parser)


def run(args: argparse.Namespace) -> int:
    if not SCORED <= args.duration <= _MAX_DURATION:
        raise InputError(f"--duration {args.duration} must be from {SCORED} to {_MAX_DURATION:g} s")
    tour = [
        Phase("trot", Command(vx=0.8), 3.0),
        Phase("turn", Command(vx=0.5, yaw_rate=0.8), 3.0),
        Phase("run", Command(vx=args.vx), args.duration),
        Phase("stop", None, 5.0),
    ]
    overrides = {**settings_from(args), "ros.viewer": not args.no_viewer and _has_display()}
    settings = processes.graph_settings("sim", overrides)
    try:
        if problem := processes.missing_ros():
            print(f"Running in one process without ROS, because {problem}.", flush=True)
            tour_in_process(tour, Config().updated(settings))
        else:
            _tour_on_ros(tour, settings)
    except TourStopped as reason:
        print(f"pendular demo: {reason}", file=sys.stderr)
        return 1
    return 0


def _has_display() -> bool:
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return False
    from pendular_control.robot.sim.drawing import backend_works

    return backend_works("glfw")


def _tour_on_ros(tour: list[Phase], settings: Mapping[str, Value]) -> None:
    isolate(os.environ)
    namespace = f"demo_{os.getpid()}"  # in case a robot's graph on this computer drew that domain
    domain = os.environ["ROS_DOMAIN_ID"]
    print(f"Starting four ROS 2 nodes, in domain {domain} on this computer only.", flush=True)
    with processes.Processes("sim", settings, namespace) as graph:
        graph.start("sim_bridge", *processes.STAGES)
        from pendular_control.ros.pilot import tour_on_ros

        tour_on_ros(tour, graph, namespace, bool(settings.get("ros.cmd_vel_stamped")))
