"""`pendular reproduce`: the paper's tests, figures and report."""

from __future__ import annotations

import argparse
import sys

from pendular_control.cli.options import add_config_options, config_from
from pendular_control.core.files import new_directory
from pendular_control.studies.paper.report import number, tally
from pendular_control.studies.paper.reproduce import PARTS, choose_parts, reproduce
from pendular_control.studies.workers import worker_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add = parser.add_argument
    add("--out", metavar="DIR", required=True, help="a new or empty folder for the results")
    add(
        "--only",
        metavar="PART",
        nargs="+",
        action="extend",
        help=f"run only these of {', '.join(PARTS)} (T6 and T7 are the theorems)",
    )
    add("--overwrite", action="store_true", help="replace results that are in the folder")
    add("--workers", type=int, metavar="N", help="processes for trials (default: one per core)")
    add_config_options(parser)
    parser.epilog = "robot.model applies to every part, and other settings to the closed loops."


def run(args: argparse.Namespace) -> int:
    """Run the chosen parts and print each claim's verdict."""
    parts = choose_parts(args.only or list(PARTS))
    config, workers = config_from(args), worker_count(args.workers)
    folder = new_directory(args.out, overwrite=args.overwrite)
    results = reproduce(parts, folder, config, workers)
    print(f"{'claim':<32}{'paper':>8}{'closed form':>13}{'measured':>13}  verdict")
    for found in results.values():
        for claim in found.claims:
            paper, closed, measured = map(number, (claim.paper, claim.closed_form, claim.measured))
            print(f"{claim.key:<32}{paper:>8}{closed:>13}{measured:>13}  {claim.verdict}")
        if found.skipped:
            print(found.skipped, file=sys.stderr)
    print(f"Verdicts: {tally(results)}. Open {folder / 'report.html'}")
    return 0
