"""Options that several commands share."""

from __future__ import annotations

import argparse
import sys
import warnings

from pendular_control.core.config import Config
from pendular_control.core.config_file import SettingsWarning, preset_names, read_settings
from pendular_control.core.errors import InputError
from pendular_control.core.settings.robot import SHIPPED
from pendular_control.core.settings.sim import SCENES


def add_config_options(
    parser: argparse.ArgumentParser, namespace: str = "the robot whose sections of FILE apply"
) -> None:
    """Add `--config` and `--set`, and `--namespace` with this help unless that is empty."""
    parser.add_argument(
        "--config",
        metavar="FILE",
        action="append",
        default=[],
        help=f"settings, as a ROS 2 parameter file or a preset ({', '.join(preset_names())}); "
        "may be repeated, and the later wins",
    )
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change one setting, such as planner.alpha=30; may be repeated",
    )
    if namespace:
        parser.add_argument("--namespace", metavar="NAME", help=namespace)


def add_policy_option(parser: argparse.ArgumentParser, role: str) -> None:
    """Add `--policy`."""
    parser.add_argument(
        "--policy", metavar="FILE", help=f"a learned policy's YAML file, {role} (robot.policy)"
    )


def add_world_options(parser: argparse.ArgumentParser) -> None:
    """Add `--model`, `--scene`, `--camera` and `--policy`, which launch has under those names."""
    parser.add_argument(
        "--model", help=f"{', '.join(SHIPPED)}, a URDF or a profile (the setting robot.model)"
    )
    parser.add_argument(
        "--scene", help=f"{', '.join(SCENES)} or an MJCF file (the setting sim.scene)"
    )
    parser.add_argument("--camera", action="store_true", help="walk by a depth camera")
    add_policy_option(parser, "to walk in our planner's place")


def world_from(args: argparse.Namespace, simulated: bool = True) -> dict[str, object]:
    """The settings that those four give, unchecked."""
    camera = (args.camera and simulated) or None
    given = {"robot.model": args.model, "sim.scene": args.scene, "sim.camera": camera}
    given["robot.policy"] = args.policy
    return {key: value for key, value in given.items() if value is not None}


def add_link_options(parser: argparse.ArgumentParser) -> None:
    """Add `--address` and `--interface`, which say where a real robot or its emulator is."""
    parser.add_argument("--address", metavar="HOST:PORT", help="of a Go1 (the setting go1.address)")
    parser.add_argument(
        "--interface", metavar="NAME", help="that leads to a Go2 (the setting go2.interface)"
    )


def link_from(args: argparse.Namespace) -> dict[str, object]:
    """The setting that one of those two gives, if it suits `--robot`."""
    given: dict[str, object] = {}
    for robot, name in (("go1", "address"), ("go2", "interface")):
        if (value := getattr(args, name)) is not None:
            if args.robot != robot:
                raise InputError(f"--{name} needs --robot {robot}")
            given[f"{robot}.{name}"] = value
    return given


def overrides_from(args: argparse.Namespace) -> dict[str, str]:
    """The `--set` pairs, unchecked."""
    overrides = {}
    for pair in args.set:
        key, equals, value = pair.replace(":=", "=", 1).partition("=")
        if not equals:
            raise InputError(f"--set {pair}: write KEY=VALUE, such as planner.alpha=30")
        overrides[key.strip()] = value.strip()
    return overrides


def settings_from(args: argparse.Namespace) -> dict[str, object]:
    """What `--config` sets for `--namespace`, and then `--set`."""
    from_file: dict[str, object] = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SettingsWarning)
        for path in filter(None, args.config):
            from_file |= read_settings(path, args.namespace)
    for warning in caught:
        print(f"warning: {warning.message}", file=sys.stderr)
    return {**from_file, **overrides_from(args)}


def config_from(args: argparse.Namespace) -> Config:
    """The defaults, changed by `settings_from`."""
    return Config().updated(settings_from(args))
