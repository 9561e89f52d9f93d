"""`pendular report`."""

from __future__ import annotations

import argparse
import math
import sys
from pathlib import Path

from pendular_control.cli.options import add_config_options, settings_from
from pendular_control.core.errors import InputError
from pendular_control.core.files import new_directory, new_file
from pendular_control.recording.run import read_run
from pendular_control.studies.report.limits import WARM_UP
from pendular_control.studies.report.page import (
    CLOSE_UP,
    PLOTTED,
    export_csv,
    export_pdf,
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
        "--full-rate",
        action="store_true",
        help="export every sample of the joints, their commands, the IMU and the foot forces",
    )
    parser.add_argument("--pdf", metavar="DIR", help="also export every plot as a PDF")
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
    if args.full_rate and not args.csv:
        raise InputError("--full-rate changes only the export: add --csv DIR")
    replay = changes if args.replay else None
    name = args.out or f"{Path(args.recording).absolute().stem}.html"
    if Path(name).suffix.lower() not in (".html", ".htm"):  # and so never the recording itself
        raise InputError(f"--out {name}: the page's name must end in .html")
    page = new_file(name, overwrite=args.overwrite)
    folder = new_directory(args.csv, overwrite=args.overwrite) if args.csv else None
    plots = new_directory(args.pdf, overwrite=args.overwrite) if args.pdf else None
    detail = (0.0, -1.0) if args.at is None else (args.at - WARM_UP, args.at + CLOSE_UP)
    derived, detail = (
        QUANTITIES if folder else PLOTTED,
        (0.0, math.inf) if args.full_rate else detail,
    )
    recorded = read_run(args.recording, args.namespace, replay, derived, detail)
    missing = missing_topics(recorded)
    for warning in recorded.warnings + [f"not recorded: {', '.join(missing)}"] * bool(missing):
        print(f"pendular report: warning: {warning}", file=sys.stderr)
    text = report_page(recorded, args.at, replay)
    try:
        page.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{page} cannot be written: {error.strerror}") from None
    print(f"Wrote {page}")
    if folder:
        export_csv(recorded, folder, args.full_rate)
        print(f"Wrote {len(recorded.series)} series to {folder}")
    if plots:
        export_pdf(recorded, args.at, plots)
        print(f"Wrote the plots to {plots}")
    return 0
