"""`pendular view`."""

from __future__ import annotations

import argparse
import signal
import time
from contextlib import closing, suppress

from pendular_control.cli.options import add_config_options, settings_from
from pendular_control.cli.view_options import (
    add_file_options,
    add_page_options,
    announce,
    playback_from,
)
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.model.profiles import load_model
from pendular_control.ros.processes import absolute_namespace, missing_ros, network_of
from pendular_control.viewing.page import FRAME_PERIOD, Page
from pendular_control.viewing.player import Player


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Example: pendular view run.mcap --port 8081"
    parser.add_argument(
        "recording",
        nargs="?",
        metavar="RECORDING",
        help="an .mcap file or a `ros2 bag` folder (default: the running graph)",
    )
    add_page_options(parser, optional=False)
    add_file_options(parser)
    add_config_options(parser, namespace="the robot to show")


def run(args: argparse.Namespace) -> int:
    """Serve the page until Ctrl-C."""
    config = Config().updated(settings_from(args))
    model, scene = (
        args.model or config.robot.model,
        args.scene or config.chosen().get("sim.scene", ""),
    )
    load_model(model)  # refuse a bad one now, and not when a graph appears
    if args.recording is None and (problem := missing_ros()):
        raise InputError(problem)
    with closing(Page(args.port)) as page:
        if args.recording is None:
            from pendular_control.ros.viewer import watch

            namespace = absolute_namespace(args.namespace or "")
            announce(page)
            watch(page, namespace, network_of(None, config.as_dict()), model, str(scene))
            return 0
        playback = playback_from(args)
        page.set_stage(playback.stage(model, str(scene)), playback.run.name)
        player = Player(page, playback)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            announce(page)
            then = time.monotonic()
            while True:
                time.sleep(max(then + FRAME_PERIOD - time.monotonic(), 0))
                before, then = then, time.monotonic()
                player.advance(then - before)
    return 0
