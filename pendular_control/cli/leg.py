"""`pendular leg`: three studies of the planar three-link leg."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pendular_control import planar_leg
from pendular_control.core.arguments import vector
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_file
from pendular_control.core.types import Array
from pendular_control.planar_leg import Motion, PlanarLeg
from pendular_control.planar_leg.human import HEIGHT, MASS
from pendular_control.planar_leg.leg import JOINTS, LINKS
from pendular_control.planar_leg.motion_file import MAX_BYTES
from pendular_control.studies import leg_plots
from pendular_control.studies.csv_file import write_csv
from pendular_control.studies.plotting import save_figure

_STUDIES = {
    "torques": "Split each joint's torque by cause.",
    "swing": "Compare the passive leg with separate pendulums, and find its normal modes.",
    "stance": "Follow the centre of pressure, and the gap to an inverted pendulum.",
}
_LINK_OPTIONS = {
    "--lengths": "in m",
    "--masses": "in kg",
    "--com-offsets": "from each upper joint, in m (default: the middle)",
    "--inertias": "about each centre of mass, in kg m² (default: a thin rod's)",
}
_START = (20.0, -10.0, 10.0)  # degrees


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the three studies and their options."""
    studies = parser.add_subparsers(dest="study", required=True, metavar="STUDY")
    for name, summary in _STUDIES.items():
        study = studies.add_parser(name, help=summary, description=summary)
        add = study.add_argument
        add("--out", metavar="DIR", default="leg", help="folder for results (default: leg)")
        add("--overwrite", action="store_true", help="replace this study's files there")
        if name == "swing":
            joints = tuple(map(str.upper, JOINTS))
            text = "angles of release (default: {:g} {:g} {:g} degrees)".format(*_START)
            add("--start", nargs=3, type=float, metavar=joints, help=text)
            add("--duration", type=float, default=3.0, metavar="S", help="(default: 3 s)")
        else:
            text = f"your motion: time, hip, knee, ankle; at most {MAX_BYTES // 10**6} MB"
            add("--csv", metavar="FILE", help=text)
            add("--cutoff", type=float, metavar="HZ", help="low-pass filter the file's angles")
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


def run(args: argparse.Namespace) -> int:
    """Run one study, write its files and print its summary."""
    {"torques": _torques, "swing": _swing, "stance": _stance}[args.study](args, _leg(args))
    return 0


def _person(args: argparse.Namespace) -> tuple[float, float]:
    return HEIGHT if args.height is None else args.height, MASS if args.mass is None else args.mass


def _leg(args: argparse.Namespace) -> PlanarLeg:
    if not (args.lengths or args.masses or args.com_offsets or args.inertias):
        return planar_leg.human_leg(*_person(args))
    if not (args.lengths and args.masses):
        raise InputError("your own links need both --lengths and --masses")
    human_trunk = args.study == "stance" and not args.trunk
    if not human_trunk and (args.height, args.mass) != (None, None):
        raise InputError("--height and --mass scale the human leg, which your own links replace")
    lengths, masses = vector("lengths", args.lengths), vector("masses", args.masses)
    return PlanarLeg(
        lengths, masses, args.com_offsets or lengths / 2, args.inertias or masses * lengths**2 / 12
    )


def _motion(args: argparse.Namespace, built_in: Motion) -> Motion:
    if args.csv is None:
        if args.degrees or args.cutoff is not None:
            raise InputError("--degrees and --cutoff describe the file that --csv names")
        return built_in
    motion = planar_leg.read_motion(args.csv, degrees=args.degrees, cutoff=args.cutoff)
    if motion.looks_noisy:
        print("Note: noise dominates the accelerations; try --cutoff 6.", file=sys.stderr)
    return motion


def _save(
    args: argparse.Namespace, figure: Figure, columns: Mapping[str, Array], *more: str
) -> Path:
    """Write the plot and the table, unless a file of theirs or of the `more` suffixes exists."""
    folder = Path(args.out).expanduser()
    for suffix in ("csv", "png", "pdf", *more):
        new_file(folder / f"{args.study}.{suffix}", overwrite=args.overwrite)
    rows = np.column_stack(list(columns.values())).tolist()
    write_csv(folder / f"{args.study}.csv", list(columns), rows)
    return save_figure(figure, folder, args.study)


def _per_joint(suffix: str, values: Array) -> dict[str, Array]:
    return {f"{joint}_{suffix}": column for joint, column in zip(JOINTS, values.T, strict=True)}


def _rms(values: Array) -> Array:
    return np.sqrt(np.mean(values**2, axis=0))


def _print_row(label: str, values: Array) -> None:
    print(f"{label:<34}" + "".join(f"{value:>10.3f}" for value in values))


def _torques(args: argparse.Namespace, leg: PlanarLeg) -> None:
    motion = _motion(args, planar_leg.stride_motion())
    split = leg.torque_split(motion.q, motion.dq, motion.ddq)
    causes = {**leg_plots.CAUSES, "total": "total"}
    columns = {"time_s": motion.time, **_per_joint("rad", motion.q)}
    for cause in causes:
        columns |= _per_joint(f"{cause}_Nm", getattr(split, cause))
    plot = _save(args, leg_plots.plot_torques(motion, split), columns)
    print(f"{'RMS torque (N m)':<34}" + "".join(f"{joint:>10}" for joint in JOINTS))
    for cause, label in causes.items():
        _print_row(f"  {label}", _rms(getattr(split, cause)))
    print(f"Wrote {plot}, .pdf and .csv")


def _swing(args: argparse.Namespace, leg: PlanarLeg) -> None:
    start = vector("--start", args.start or _START)
    if args.degrees or not args.start:
        start = np.radians(start)
    elif np.abs(start).max() > math.pi + 0.01:  # 3.15 is still someone's π
        raise InputError(f"--start {np.abs(start).max():g} looks like degrees; pass --degrees")
    frequencies, _ = leg.normal_modes()
    swing = planar_leg.passive_swing(leg, start, args.duration)
    columns = {
        "time_s": swing.time,
        **_per_joint("rad", swing.q),
        **_per_joint("separate_rad", swing.separate_q),
        "energy_J": swing.energy,
    }
    plot = _save(args, leg_plots.plot_swing(leg, swing), columns, "gif")
    leg_plots.animate_swing(leg, swing, plot.with_suffix(".gif"))
    _print_row("Normal modes (Hz)", frequencies)
    _print_row("Thigh, shank, foot alone (Hz)", swing.separate_frequencies)
    _print_row("RMS gap at hip, knee, ankle (°)", np.degrees(_rms(swing.q - swing.separate_q)))
    print(f"Energy: {swing.energy[0]:.3f} J, constant to {np.ptp(swing.energy):.0e} J")
    print(f"Wrote {plot}, .pdf, .csv and .gif")


def _stance(args: argparse.Namespace, leg: PlanarLeg) -> None:
    trunk = planar_leg.Trunk(*args.trunk) if args.trunk else planar_leg.human_trunk(*_person(args))
    stance = planar_leg.analyse_stance(leg, trunk, _motion(args, planar_leg.vault_motion(leg)))
    pressure = stance.centre_of_pressure
    columns = {
        "time_s": stance.time,
        "com_x_m": stance.com[:, 0],
        "com_z_m": stance.com[:, 1],
        "force_x_N": stance.ground_force[:, 0],
        "force_z_N": stance.ground_force[:, 1],
        "hdot_Nm": stance.hdot,
        "centre_of_pressure_m": pressure,
        "pivot_m": stance.pivot,
        "gap_m": stance.gap,
    }
    plot = _save(args, leg_plots.plot_stance(stance), columns)
    off_sole = np.mean((pressure < 0) | (pressure > leg.lengths[2]))
    print(f"A leg of {leg.masses.sum():.1f} kg carries {trunk.mass:.1f} kg.")
    print(
        f"Centre of pressure: {100 * pressure.min():.1f} to {100 * pressure.max():.1f} cm ahead of "
        f"the ankle, off the sole in {off_sole:.0%} of the samples."
    )
    print(
        f"Gap to an inverted pendulum: {1000 * _rms(stance.gap):.1f} mm RMS, at most "
        f"{1000 * np.abs(stance.gap).max():.1f} mm. Ḣ is {_rms(stance.hdot):.2f} N m RMS."
    )
    print(f"Wrote {plot}, .pdf and .csv")
