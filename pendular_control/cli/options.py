"""Options that several commands share."""

from __future__ import annotations

import argparse

from pendular_control.core.config import Config
from pendular_control.core.config_file import load_config
from pendular_control.core.errors import InputError


def add_config_options(parser: argparse.ArgumentParser) -> None:
    """Add `--config` and `--set`."""
    parser.add_argument("--config", metavar="FILE", help="settings, as a ROS 2 parameter file")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change one setting, such as planner.alpha=30; may be repeated",
    )


def overrides_from(args: argparse.Namespace) -> dict[str, str]:
    """The `--set` pairs, unchecked."""
    overrides = {}
    for pair in args.set:
        key, equals, value = pair.replace(":=", "=", 1).partition("=")
        if not equals:
            raise InputError(f"--set {pair}: write KEY=VALUE, such as planner.alpha=30")
        overrides[key.strip()] = value.strip()
    return overrides


def config_from(args: argparse.Namespace) -> Config:
    """The settings that `--config` and `--set` ask for."""
    return load_config(args.config, overrides_from(args))
