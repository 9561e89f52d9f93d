"""The options of `pendular leg`, and the leg and the files that they describe."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from pendular_control import planar_leg
from pendular_control.core.arguments import vector
from pendular_control.core.errors import InputError
from pendular_control.planar_leg import PlanarLeg
from pendular_control.planar_leg.files.columns import CONVENTIONS, SIDES, choice
from pendular_control.planar_leg.files.layouts import MAX_BYTES
from pendular_control.planar_leg.files.options import FORCE_ROLES, JOINT_ROLES, MOTION_ROLES
from pendular_control.planar_leg.human import HEIGHT, MASS
from pendular_control.planar_leg.leg import JOINTS, LINKS

_STUDIES = {
    "torques": "Split each joint's torque by cause.",
    "swing": "Compare the passive leg with separate pendulums or a driven leg.",
    "stance": "Follow the centre of pressure, and the gap to an inverted pendulum.",
}
_ROLES = {"torques": MOTION_ROLES + FORCE_ROLES, "swing": JOINT_ROLES, "stance": JOINT_ROLES}
_LINK_OPTIONS = {
    "--lengths": "in m",
    "--masses": "in kg",
    "--com-offsets": "from each upper joint, in m (default: the middle)",
    "--inertias": "about each centre of mass, in kg m² (default: a thin rod's)",
}
START = (20.0, -10.0, 10.0)  # degrees
DURATION = 3.0  # s
_TABLE_OPTIONS = ("side", "convention", "stride_time", "rate", "column")
_MOTION_OPTIONS = ("degrees", "cutoff", "periodic", "window", "forces", "plate", "hip_offset")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the three studies and their options."""
    studies = parser.add_subparsers(dest="study", required=True, metavar="STUDY")
    for name, summary in _STUDIES.items():
        study = studies.add_parser(name, help=summary, description=summary)
        add = study.add_argument
        add("--out", metavar="DIR", default="leg", help="folder for results (default: leg)")
        add("--overwrite", action="store_true", help="replace this study's files there")
        (_add_swing if name == "swing" else _add_motion)(study)
        _add_table(study, _ROLES[name])
        if name == "torques":
            _add_ground(study)
        add("--degrees", action="store_true", help="the angles that you give are in degrees")

        add = study.add_argument_group("a human leg, the default").add_argument
        add("--height", type=float, metavar="M", help=f"stature (default: {HEIGHT:g} m)")
        add("--mass", type=float, metavar="KG", help=f"body mass (default: {MASS:g} kg)")
        add = study.add_argument_group("or your own links").add_argument
        for flag, text in _LINK_OPTIONS.items():
            add(flag, nargs=3, type=float, metavar=tuple(map(str.upper, LINKS)), help=text)
        if name == "stance":
            text = "what the leg carries: kg, m above the hip, kg m² (default: the human's)"
            add("--trunk", nargs=3, type=float, metavar=("MASS", "OFFSET", "INERTIA"), help=text)


def _add_swing(study: argparse.ArgumentParser) -> None:
    add, joints = study.add_argument, tuple(map(str.upper, JOINTS))
    text = "the model's angles at the release (default: {:g} {:g} {:g} degrees)".format(*START)
    add("--start", nargs=3, type=float, metavar=joints, help=text)
    add("--velocity", nargs=3, type=float, metavar=joints, help="their rates (default: at rest)")
    text = f"(default: {DURATION:g} s, or as long as the torques last)"
    add("--duration", type=float, metavar="S", help=text)
    add("--torques", metavar="FILE", help="also drive the leg: time, hip, knee, ankle in N m")


def _add_motion(study: argparse.ArgumentParser) -> None:
    add = study.add_argument
    text = f"a table, an OpenSim .mot or .sto, or a Nexus export; at most {MAX_BYTES // 10**6} MB"
    add("--csv", metavar="FILE", help=f"your motion: {text}")
    add("--cutoff", type=float, metavar="HZ", help="low-pass filter the file's motion")
    text = "the motion is one whole cycle (default: if its ends meet)"
    add("--periodic", action=argparse.BooleanOptionalAction, help=text)
    add("--window", nargs=2, type=float, metavar=("FROM", "TO"), help="keep these seconds only")


def _add_table(study: argparse.ArgumentParser, roles: Sequence[str]) -> None:
    add = study.add_argument_group("what the file does not say").add_argument
    add("--side", choices=SIDES, help="which leg (default: the one it has, or else the right)")
    text = "clinical: zero in standing, with flexion and dorsiflexion positive"
    add("--convention", choices=CONVENTIONS, help=text)
    add("--stride-time", type=float, metavar="S", help="the length of a stride given by percent")
    add("--rate", type=float, metavar="HZ", help="frames a second, for a table that has no times")
    text = f"a column's heading or number, -HEADING to negate it, or none; for {', '.join(roles)}"
    add("--column", action="append", metavar="ROLE=HEADING", help=text)


def _add_ground(study: argparse.ArgumentParser) -> None:
    add = study.add_argument_group("the ground force").add_argument
    add("--forces", metavar="FILE", help="a file of its own, as OpenSim keeps it")
    add("--plate", metavar="NAME", help="the force on this foot, or none (default: by its place)")
    text = "m from OpenSim's pelvis to the hip (default: as in the unscaled model)"
    add("--hip-offset", nargs=2, type=float, metavar=("FORWARD", "UP"), help=text)


def file_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for the study's reader. Without a file, there must be none."""
    flag = "torques" if args.study == "swing" else "csv"
    names = _TABLE_OPTIONS + (_MOTION_OPTIONS if flag == "csv" else ())
    values: dict[str, Any] = vars(args) | {"degrees": args.degrees or None}
    given = {name: values[name] for name in names if values.get(name) is not None}
    if given and values[flag] is None:
        option = next(iter(given)).replace("_", "-")
        raise InputError(f"--{option} describes the file that --{flag} names")
    for pair in given.pop("column", ()):
        role, _, heading = (part.strip() for part in pair.partition("="))
        if not heading:
            raise InputError(f"--column takes ROLE=HEADING, not {pair!r}")
        choice("the role in --column", role, _ROLES[args.study])
        if given.setdefault("columns", {}).setdefault(role, heading) != heading:
            raise InputError(f"--column gives {role} twice")
    return given


def person(args: argparse.Namespace) -> tuple[float, float]:
    """The stature in m and the mass in kg."""
    return HEIGHT if args.height is None else args.height, MASS if args.mass is None else args.mass


def chosen_leg(args: argparse.Namespace) -> PlanarLeg:
    """The human leg, or the user's own links."""
    if not (args.lengths or args.masses or args.com_offsets or args.inertias):
        return planar_leg.human_leg(*person(args))
    if not (args.lengths and args.masses):
        raise InputError("your own links need both --lengths and --masses")
    human_trunk = args.study == "stance" and not args.trunk
    if not human_trunk and (args.height, args.mass) != (None, None):
        raise InputError("--height and --mass scale the human leg, which your own links replace")
    lengths, masses = vector("lengths", args.lengths), vector("masses", args.masses)
    return PlanarLeg(
        lengths, masses, args.com_offsets or lengths / 2, args.inertias or masses * lengths**2 / 12
    )
