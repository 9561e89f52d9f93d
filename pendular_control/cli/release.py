"""`pendular release`."""

from __future__ import annotations

import argparse
import sys
import time
from contextlib import closing

from pendular_control.cli.options import (
    add_config_options,
    add_link_options,
    link_from,
    settings_from,
)
from pendular_control.core.errors import RefusedError
from pendular_control.robot.limits import real_config, with_model
from pendular_control.robot.links import check_link

FAILED = 1
_PERIOD = 0.02  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "The robot must be on level ground, with room to lie. Exits with 1 on failure."
    parser.add_argument("--robot", choices=["go2"], default="go2", help="only a Go2 has the need")
    add_link_options(parser)
    add_config_options(parser)


def run(args: argparse.Namespace) -> int:
    """Say each stage as it begins."""
    config = real_config(with_model(args.robot, settings_from(args) | link_from(args)))
    check_link(config)
    from pendular_control.robot.go2.link import Go2Link
    from pendular_control.robot.go2.release import release

    with closing(Go2Link(config)) as link:
        stages = release(link)
        print(said := next(stages), flush=True)
        try:
            while True:
                time.sleep(_PERIOD)
                if (stage := stages.send(time.monotonic())) != said:
                    print(said := stage, flush=True)
        except StopIteration as end:
            print(end.value)
        except RefusedError as error:
            print(f"pendular release: {error}", file=sys.stderr)
            return FAILED
    return 0
