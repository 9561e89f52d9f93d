"""`pendular bench`."""

from __future__ import annotations

import argparse
import json
import sys

from pendular_control.cli.options import add_config_options, add_policy_option, config_from
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_file
from pendular_control.learning.network import check_policy
from pendular_control.model.profiles import model_of
from pendular_control.studies.bench.comparison import OURS_ALONE, beside
from pendular_control.studies.bench.runner import run_benchmark
from pendular_control.studies.bench.sections import QUICK, SECTIONS, USUAL
from pendular_control.studies.workers import worker_count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Example: pendular bench --only timing horizon --out timing.json"
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="SECTION",
        help=f"from {', '.join(SECTIONS)}; the last three are slow, and run only when named",
    )
    parser.add_argument(
        "--rows", nargs="+", metavar="TEXT", help="only the rows whose label holds one of these"
    )
    parser.add_argument(
        "--quick", action="store_true", help="fewer rows, limits on one seed, and no switches"
    )
    parser.add_argument(
        "--out", default="bench.json", metavar="FILE", help="the JSON (default: %(default)s)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace that file if it exists")
    parser.add_argument("--workers", type=int, metavar="N", help="processes (default: one a core)")
    add_policy_option(parser, "to measure beside our controller")
    add_config_options(parser)


def run(args: argparse.Namespace) -> int:
    """Print the tables and write the JSON. The status is 1 if a measurement crashed."""
    config, workers = config_from(args), worker_count(args.workers)
    names = " ".join(args.only or (QUICK if args.quick else USUAL)).replace(",", " ").split()
    for name in names or [""]:
        if name not in SECTIONS:
            raise InputError(f"--only: {name!r} is not one of {', '.join(SECTIONS)}")
    sections = {name: SECTIONS[name](args.quick) for name in names}
    for text in args.rows or ():
        if not any(section.with_rows([text]).rows for section in sections.values()):
            raise InputError(f"--rows: no row of {', '.join(names)} has {text!r} in its label")
    chosen = {name: section.with_rows(args.rows or [""]) for name, section in sections.items()}
    if policy := args.policy or config.robot.policy:
        check_policy(policy, model_of(config))
        config = config.with_values({"robot.policy": ""})
        chosen |= {name: beside(chosen[name], policy) for name in chosen if name not in OURS_ALONE}
    path = new_file(args.out, overwrite=args.overwrite)
    benchmark = run_benchmark(
        {name: each for name, each in chosen.items() if each.rows}, config, workers
    )
    print(benchmark.as_markdown())
    path.write_text(json.dumps(benchmark.as_json(), indent=1, ensure_ascii=False), encoding="utf-8")
    print(f"Wrote {path}")
    for error in benchmark.errors:
        print(f"pendular bench: a measurement crashed: {error}", file=sys.stderr)
    return int(bool(benchmark.errors))
