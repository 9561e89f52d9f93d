"""`pendular leg`: three studies of the planar three-link leg."""

from __future__ import annotations

import argparse
import math
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pendular_control import planar_leg
from pendular_control.cli.leg_options import (
    DURATION,
    START,
    add_arguments,
    chosen_leg,
    file_options,
    person,
)
from pendular_control.core.arguments import vector
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_file
from pendular_control.core.types import Array
from pendular_control.planar_leg import Motion, PlanarLeg, Trial
from pendular_control.planar_leg.leg import JOINTS
from pendular_control.studies.csv_file import write_csv
from pendular_control.studies.leg import plots
from pendular_control.studies.plotting import save_figure

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    """Run one study, write its files and print its summary."""
    {"torques": _torques, "swing": _swing, "stance": _stance}[args.study](args, chosen_leg(args))
    return 0


def _tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def _trial(args: argparse.Namespace, leg: PlanarLeg, built_in: Motion) -> Trial:
    options = file_options(args)
    if args.csv is None:
        return Trial(built_in, None, ())
    return planar_leg.read_trial(args.csv, leg, on_foot=args.study == "stance", **options)


def _doubts(args: argparse.Namespace, motion: Motion) -> tuple[np.ndarray, list[str]]:
    """Which samples are uncertain, and notes on how far to trust the rest."""
    if args.csv is None or motion.uncertain is None:
        return np.zeros(len(motion.time), bool), []
    notes = []
    if motion.uncertain.any():
        notes.append(
            f"{motion.uncertain.sum()} of the {len(motion.time)} samples are near an open end, "
            "and are marked as uncertain in the table and the plot."
        )
    if motion.looks_noisy and args.cutoff is None:
        notes.append("Noise shows in the accelerations; try --cutoff 6.")
    return motion.uncertain, notes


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
    trial = _trial(args, leg, planar_leg.stride_motion())
    motion, (uncertain, doubts) = trial.motion, _doubts(args, trial.motion)
    split = leg.torque_split(
        motion.q,
        motion.dq,
        motion.ddq,
        hip_acceleration=motion.hip_acceleration,
        foot_wrench=trial.foot_wrench,
    )
    columns = {"time_s": motion.time, **_per_joint("rad", motion.q)}
    for cause in (*plots.CAUSES, "total", *plots.OUTER_CAUSES):
        columns |= _per_joint(f"{cause}_Nm", getattr(split, cause))
    columns["uncertain"] = uncertain
    plot = _save(args, plots.plot_torques(motion, split, uncertain), columns)
    _tell([*trial.notes, *doubts])
    print(f"{'RMS torque (N m)':<34}" + "".join(f"{joint:>10}" for joint in JOINTS))
    for cause, label in (plots.causes_of(split) | {"total": "total"}).items():
        _print_row(f"  {label}", _rms(getattr(split, cause)))
    print(f"Wrote {plot}, .pdf and .csv")


def _release(args: argparse.Namespace) -> tuple[Array, Array]:
    start, velocity = vector("--start", args.start or START), args.velocity or np.zeros(3)
    if args.degrees or not args.start:
        start = np.radians(start)
    elif np.abs(start).max() > math.pi + 0.01:  # 3.15 is still someone's π
        raise InputError(f"--start {np.abs(start).max():g} looks like degrees; pass --degrees")
    return start, vector("--velocity", velocity) * (math.pi / 180 if args.degrees else 1)


def _swing(args: argparse.Namespace, leg: PlanarLeg) -> None:
    (start, velocity), options = _release(args), file_options(args)
    frequencies, _ = leg.normal_modes()
    duration, driven = DURATION if args.duration is None else args.duration, None
    notes: tuple[str, ...] = ()
    if args.torques is not None:
        torque, notes = planar_leg.read_torques(args.torques, **options)
        duration = torque.time[-1] if args.duration is None else duration
        if duration > torque.time[-1] + 1e-9:
            notes += (f"The torques end after {torque.time[-1]:g} s, and are zero from then on.",)
        driven = planar_leg.driven_swing(leg, start, torque, duration, velocity=velocity)
    swing = planar_leg.passive_swing(leg, start, duration, velocity=velocity)
    columns = {
        "time_s": swing.time,
        **_per_joint("rad", swing.q),
        **_per_joint("separate_rad", swing.separate_q),
        "energy_J": swing.energy,
    }
    if driven:
        columns |= _per_joint("driven_rad", driven.q) | _per_joint("torque_Nm", driven.torque)
        columns |= {"driven_energy_J": driven.energy, "work_J": driven.work}
    figure = plots.plot_driven(swing, driven) if driven else plots.plot_swing(leg, swing)
    plot = _save(args, figure, columns, "gif")
    plots.animate_swing(leg, swing, plot.with_suffix(".gif"), driven)
    _tell(notes)
    _print_row("Normal modes (Hz)", frequencies)
    _print_row("Thigh, shank, foot alone (Hz)", swing.separate_frequencies)
    _print_row("RMS gap at hip, knee, ankle (°)", np.degrees(_rms(swing.q - swing.separate_q)))
    print(f"Energy: {swing.energy[0]:.3f} J, constant to {np.ptp(swing.energy):.0e} J")
    if driven:
        _print_row("Driven less passive, RMS (°)", np.degrees(_rms(driven.q - swing.q)))
        print(f"The torques do {driven.work[-1]:.3f} J of work.")
    print(f"Wrote {plot}, .pdf, .csv and .gif")


def _stance(args: argparse.Namespace, leg: PlanarLeg) -> None:
    trunk = planar_leg.Trunk(*args.trunk) if args.trunk else planar_leg.human_trunk(*person(args))
    trial = _trial(args, leg, planar_leg.vault_motion(leg))
    stance = planar_leg.analyse_stance(leg, trunk, trial.motion)
    uncertain, doubts = _doubts(args, trial.motion)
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
        **_per_joint("torque_Nm", stance.joint_torque),
        "uncertain": uncertain,
    }
    plot = _save(args, plots.plot_stance(stance, uncertain), columns)
    _tell([*trial.notes, *doubts])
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
    _print_row("RMS torque: hip, knee, ankle (N m)", _rms(stance.joint_torque))
    print(f"Wrote {plot}, .pdf and .csv")
