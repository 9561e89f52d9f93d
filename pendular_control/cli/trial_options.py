"""The options that describe one trial, shared by `sim` and `sweep`."""

from __future__ import annotations

import argparse

from pendular_control.cli.options import (
    add_config_options,
    add_world_options,
    config_from,
    world_from,
)
from pendular_control.core.constants import GAITS
from pendular_control.core.types import Command
from pendular_control.studies.sweep.grid import DURATION, TrialSpec

_NUMBERS = {
    "vx": ("M/S", "forward speed"),
    "vy": ("M/S", "speed to the left"),
    "yaw_rate": ("RAD/S", "rate of turning left"),
    "height": ("M", "body height above the usual"),
    "roll": ("RAD", "body roll"),
    "pitch": ("RAD", "body pitch"),
}


def add_trial_options(parser: argparse.ArgumentParser) -> None:
    """Add the command, the duration, the world, the seed and the settings."""
    for name, (unit, meaning) in _NUMBERS.items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(flag, type=float, default=0.0, metavar=unit, help=meaning)
    parser.add_argument(
        "--hdot",
        type=float,
        nargs=3,
        metavar=("X", "Y", "Z"),
        help="Ḣ_task in N m, about the forward, left and up axes",
    )
    parser.add_argument(
        "--gait", help=f"{', '.join(GAITS)} or one of your own (default: the setting planner.gait)"
    )
    parser.add_argument(
        "--duration",
        metavar="S",
        help=f"simulated seconds, the first spent standing (default: {DURATION.default})",
    )
    add_world_options(parser)
    parser.add_argument("--seed", metavar="N", help="short for --set sim.seed=N")
    add_config_options(parser)


def trial_from(args: argparse.Namespace) -> TrialSpec:
    """The trial that the options ask for."""
    seed = {} if args.seed is None else {"sim.seed": args.seed}
    config = config_from(args).updated(world_from(args) | seed)
    gait = config.updated({"planner.gait": args.gait or config.planner.gait}).planner.gait
    numbers = {name: getattr(args, name) for name in _NUMBERS}
    duration = DURATION.default if args.duration is None else args.duration
    return TrialSpec(
        Command(gait=gait, hdot=args.hdot, **numbers),
        float(DURATION.check("--duration", duration)),  # type: ignore[arg-type]
        config,
        args.namespace,
    )
