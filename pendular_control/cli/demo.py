"""`pendular demo`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING

from pendular_control.cli.options import add_config_options, settings_from
from pendular_control.cli.view_options import add_page_options, attended, has_display
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.settings.declare import Value
from pendular_control.core.types import Command
from pendular_control.model.profiles import model_of
from pendular_control.ros import processes
from pendular_control.ros.middleware import isolate
from pendular_control.studies.tour import SCORED, Phase, TourStopped, tour_in_process

if TYPE_CHECKING:
    from pendular_control.viewing.page import Page

_MAX_DURATION = 3600.0  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vx", type=float, default=2.0, help="m/s of the run (default: 2)")
    parser.add_argument("--duration", type=float, default=4.0, help="s of the run (default: 4)")
    parser.add_argument("--no-viewer", action="store_true", help="even if there is a display")
    add_page_options(parser)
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
    window = not (args.no_viewer or args.view) and _has_display()
    settings = processes.graph_settings("sim", {**settings_from(args), "ros.viewer": window})
    with attended(args.port) if args.view else nullcontext() as page:
        return _drive(tour, settings, page)


def _drive(tour: list[Phase], settings: Mapping[str, Value], page: Page | None) -> int:
    try:
        if problem := processes.missing_ros():
            print(f"Running in one process without ROS, because {problem}.", flush=True)
            tour_in_process(tour, Config().updated(settings), page)
        else:
            _tour_on_ros(tour, settings, page)
    except TourStopped as reason:
        print(f"pendular demo: {reason}", file=sys.stderr)
        return 1
    return 0


def _has_display() -> bool:
    if not has_display():
        return False
    from pendular_control.robot.sim.drawing import backend_works

    return backend_works("glfw")


def _tour_on_ros(tour: list[Phase], settings: Mapping[str, Value], page: Page | None) -> None:
    isolate(os.environ)
    namespace = f"demo_{os.getpid()}"  # in case a robot's graph on this computer drew that domain
    domain = os.environ["ROS_DOMAIN_ID"]
    print(f"Starting four ROS 2 nodes, in domain {domain} on this computer only.", flush=True)
    if page:
        from pendular_control.viewing.playback import stage_of

        config = Config().updated(settings)
        robot = model_of(config)
        page.set_stage(stage_of(robot, settings, config.robot.model, config.sim.scene), "demo")
    with processes.Processes("sim", settings, namespace) as graph:
        graph.start("sim_bridge", *processes.STAGES)
        from pendular_control.ros.pilot import tour_on_ros

        tour_on_ros(tour, graph, namespace, bool(settings.get("ros.cmd_vel_stamped")), page)
