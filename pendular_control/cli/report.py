"""`pendular report`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from pendular_control.cli.options import add_config_options, settings_from
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_directory, new_file
from pendular_control.recording.run import read_run
from pendular_control.studies.report.page import (
    CLOSE_UP,
    PLOTTED,
    close_up,
    export_csv,
    missing_topics,
    report_page,
)
from pendular_control.telemetry.monitor import QUANTITIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.epilog = "Example: pendular report run.mcap --out run.html"
    parser.add_argument("recording", metavar="RUN", help="an .mcap file, or a `ros2 bag` folder")
    parser.add_argument("--out", metavar="FILE.html", help="the page (default: RUN's name, here)")
    parser.add_argument("--csv", metavar="DIR", help="also export every series")
    parser.add_argument(
        "--at", type=float, metavar="S", help=f"start of the {CLOSE_UP:g} s shown in close-up"
    )
    parser.add_argument(
        "--replay",
        action="store_true",
        help="run the estimator again on the recorded sensors, with the recorded settings "
        "changed by --config and --set",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")
    add_config_options(parser, namespace="the robot to report on, in a bag that has several")


def run(args: argparse.Namespace) -> int:
    """Write the page, and warn of whatever the recording lacks."""
    changes = settings_from(args)
    if (args.config or args.set) and not args.replay:
        raise InputError("--config and --set change only a replay: add --replay")
    replay = changes if args.replay else None
    name = args.out or f"{Path(args.recording).absolute().stem}.html"
    if Path(name).suffix.lower() not in (".html", ".htm"):  # and so never the recording itself
        raise InputError(f"--out {name}: the page's name must end in .html")
    page = new_file(name, overwrite=args.overwrite)
    folder = new_directory(args.csv, overwrite=args.overwrite) if args.csv else None
    recorded = read_run(args.recording, args.namespace, replay, QUANTITIES if folder else PLOTTED)
    missing = missing_topics(recorded)
    for warning in recorded.warnings + [f"not recorded: {', '.join(missing)}"] * bool(missing):
        print(f"pendular report: warning: {warning}", file=sys.stderr)
    text = report_page(recorded, close_up(recorded, args.at), replay)
    try:
        page.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{page} cannot be written: {error.strerror}") from None
    print(f"Wrote {page}")
    if folder:
        export_csv(recorded, folder)
        print(f"Wrote {len(recorded.series)} series to {folder}")
    return 0
