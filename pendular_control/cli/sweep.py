"""`pendular sweep`."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from pathlib import Path

from pendular_control.cli.trial_options import add_trial_options, trial_from
from pendular_control.core.errors import InputError
from pendular_control.studies.sweep.grid import MAX_TRIALS, SEED, parse_grid
from pendular_control.studies.sweep.journal import ERROR
from pendular_control.studies.sweep.plot import DEFAULT_FIGURES
from pendular_control.studies.sweep.runner import run_sweep
from pendular_control.studies.workers import worker_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = (
        "Example: pendular sweep --grid planner.alpha=1:1e4:5:log --grid vx=0.5,1 --seeds 3 "
        "--out alpha. Run the same command again to resume it."
    )
    parser.add_argument(
        "--grid",
        metavar="KEY=VALUES",
        action="append",
        default=[],
        help="vary a setting, or vx, vy, yaw_rate, gait, height, roll, pitch, duration, scene, "
        "seed, policy or config, over A,B,C or FROM:TO:COUNT[:log]; may be repeated, up to "
        f"{MAX_TRIALS} trials",
    )
    parser.add_argument("--seeds", type=int, metavar="N", help="repeat each point with N seeds")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the results")
    parser.add_argument("--overwrite", action="store_true", help="start afresh in DIR")
    parser.add_argument(
        "--plot",
        metavar="NAMES",
        default=",".join(DEFAULT_FIGURES),
        help="the columns to plot (default: %(default)s)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="processes (default: one a core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add_trial_options(parser)


def run(args: argparse.Namespace) -> int:
    """Run the sweep. A trial that fails is a row, so the status is still 0."""
    base, axes = trial_from(args), list(args.grid)
    if args.seeds is not None:
        if args.seeds < 1:
            raise InputError(f"--seeds must be at least 1, not {args.seeds}")
        first = base.config.sim.seed
        axes.append(f"{SEED}={first}:{first + args.seeds - 1}:{args.seeds}")
    if not axes:
        raise InputError("nothing varies: give --grid KEY=A,B,C or --seeds N")
    try:
        rows = run_sweep(
            base,
            parse_grid(axes),
            args.out,
            workers=worker_count(args.workers),
            scheduler=args.scheduler,
            plotted=[name.strip() for name in args.plot.split(",")],
            overwrite=args.overwrite,
        )
    except KeyboardInterrupt:
        print("pendular sweep: interrupted; run the same command to resume", file=sys.stderr)
        raise
    counts = Counter(row["outcome"] for row in rows)
    print(f"{len(rows)} trials:", ", ".join(f"{count} {name}" for name, count in counts.items()))
    if counts[ERROR]:
        print("First error:", next(row["reason"] for row in rows if row["outcome"] == ERROR))
    print(f"Wrote {args.out / 'results.csv'}, with summary.csv, differences.csv and results.png")
    return 0
