"""One self-contained page about a run, and its series as CSV."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.messages import topics
from pendular_control.model.fitting import fitted
from pendular_control.recording import types
from pendular_control.recording.catalogue import BLACK_BOX, TIMINGS
from pendular_control.recording.collector import Event
from pendular_control.recording.run import Run
from pendular_control.studies import html
from pendular_control.studies.csv_file import write_csv
from pendular_control.studies.plotting import pdf_bytes, png_bytes
from pendular_control.studies.report import plots
from pendular_control.studies.report.fault import AFTER, BEFORE, FaultView, the_fault
from pendular_control.studies.report.ground import CAPTION, ground_figure
from pendular_control.studies.report.summary import moving, summary

CLOSE_UP = 2.0  # s
_MAX_EVENTS = 200  # rows on the page
_HDOT = "monitor/hdot_per_kg"
_FORCES = tuple(f"monitor/force/{kind}" for kind in ("planned", "commanded", "measured"))
# Title, plot, the series that it should have, caption.
_SECTIONS = (
    (
        "Gait",
        None,
        (topics.PLAN, "monitor/contact"),
        "Planned stance in grey, and the estimated probability of contact in blue.",
    ),
    (
        "Tracking",
        plots.TRACKING,
        (topics.CMD_VEL, topics.PLAN, topics.ODOM),
        "Velocities in the heading frame, and the trunk's pose. A long run is drawn as a mean "
        "inside its range.",
    ),
    (
        "Forces and margins",
        plots.FORCES,
        (*_FORCES, "monitor/friction_margin", "monitor/acceleration_margin"),
        "Foot forces, and how far the commanded ones are from the limits of friction. A foot in "
        "the air has a margin of zero.",
    ),
    (
        "Ḣ against its floor",
        plots.HDOT,
        (_HDOT,),
        "The rate of angular momentum per kilogram. The floor is the least that any split of the "
        "commanded net force between the feet on the ground could give.",
    ),
    ("Timing", plots.TIMING, TIMINGS[:3], "Each stage's time, per report of 20 ms."),
)
_STEMS = ("gait", "tracking", "forces", "hdot", "timing")  # of their files

PLOTTED = tuple(dict.fromkeys(topic for _, _, needed, _ in _SECTIONS for topic in needed))


def missing_topics(run: Run) -> list[str]:
    """What the page would have shown, had it been recorded. A black box never holds timings."""
    spared = TIMINGS if any(event.source == BLACK_BOX for event in run.events) else ()
    absent = [topic for topic in PLOTTED if topic not in (*run.series, *spared)]
    others = (topics.JOINT_STATES, topics.CONTROL_STATUS, topics.DIAGNOSTICS)
    return absent + [topic for topic in others if topic not in run.counts]


def close_up(run: Run, start: float | None = None) -> plots.Window:
    """From `start`; or else the time before the fault, or the middle of the stepping."""
    if start is not None and not 0 <= start < run.duration:
        raise InputError(f"--at {start:g} is not within the run's {run.duration:.2f} s")
    if start is None:
        fault = the_fault(run)
        times = np.linspace(0, run.duration, 1000)
        stepping = times[moving(run, times)]
        end = fault.time + 0.1 * CLOSE_UP if fault else stepping[len(stepping) // 2] + CLOSE_UP / 2
        start = max(min(end, run.duration) - CLOSE_UP, 0.0)
    return start, min(start + CLOSE_UP, run.duration)


def fault_view(run: Run, at: float | None = None) -> FaultView | None:
    """Of the close-up that starts `at`, or else of the seconds around the fault, if any."""
    fault = the_fault(run)
    if at is not None:
        return FaultView(run, close_up(run, at), fault)
    if fault is None:
        return None
    return FaultView(
        run,
        (max(fault.time - BEFORE, 0), min(fault.time + AFTER, run.duration + 0.1 * AFTER)),
        fault,
    )


def report_page(
    run: Run, at: float | None = None, replayed: Mapping[str, object] | None = None
) -> str:
    """The HTML. `at` starts the close-up, and `replayed` has the settings that a replay changed."""
    return html.page(f"Run {run.name}", _blocks(run, at, replayed))


def _blocks(run: Run, at: float | None, replayed: Mapping[str, object] | None) -> Iterator[str]:
    window, fault = close_up(run, at), the_fault(run)
    for warning in run.warnings:
        yield html.paragraph(html.badge("Warning", "bad") + " " + warning)
    if missing := missing_topics(run):
        yield html.paragraph(html.badge("Not recorded", "neutral") + " " + ", ".join(missing))
    if view := fault_view(run, at):
        yield from _limits(run, view, fault if at is None else None)
    yield html.heading("Summary")
    robot = "Robot", f"{run.robot.name}, {run.robot.mass:.3g} kg"
    yield html.table(("Figure", "Value"), [robot, ("Fault", _verdict(run, fault)), *summary(run)])
    if replayed is not None:
        changes = ", ".join(f"{key} = {value}" for key, value in replayed.items()) or "no changes"
        basis = "recorded" if run.settings else "default"
        yield html.paragraph(f"The estimator was replayed with the {basis} settings and {changes}.")
    for title, panels, needed, caption in _SECTIONS:
        yield html.heading(title)
        if figure := _figure(run, panels, window):
            yield html.image(png_bytes(figure), caption)
        if absent := [topic for topic in needed if topic not in run.series]:
            yield html.paragraph(f"Not recorded: {', '.join(absent)}.")
    if figure := ground_figure(run.ground):
        yield html.heading("Ground")
        yield html.image(png_bytes(figure), CAPTION)
    yield from _events(run)
    yield from _settings(run)


def _figure(run: Run, panels: plots.Panels | None, window: plots.Window) -> Figure | None:
    return plots.line_figure(run, panels, window) if panels else plots.gait_figure(run, window)


def _limits(run: Run, view: FaultView, fault: Event | None) -> Iterator[str]:
    yield html.heading("Why it stopped" if fault else "Limits")
    if fault:
        yield html.paragraph(_verdict(run, fault))
    if not run.settings:
        yield html.paragraph("The file does not hold the settings, so most limits are unknown.")
    if rows := [(*row, html.badge("reached", "bad") * reached) for *row, reached in view.rows()]:
        yield html.table(("Nearest to its limit", "Value", "Limit", "Set by", "Time (s)", ""), rows)
    for _, figure, caption in view.figures():
        yield html.image(png_bytes(figure), caption)


def _verdict(run: Run, fault: Event | None) -> str:
    if fault:
        return html.badge(f"at {fault.time:.2f} s", "bad") + f" {fault.source}: {fault.text}"
    if run.counts.keys() & {topics.DIAGNOSTICS, topics.CONTROL_STATUS}:
        return html.badge("none", "good")
    return html.badge("not recorded", "neutral")


def _events(run: Run) -> Iterator[str]:
    yield html.heading("Faults and events")
    # When there are too many, the most serious are the ones to show.
    shown = sorted(sorted(run.events, key=lambda event: -event.level)[:_MAX_EVENTS])
    badges = {types.OK: "", types.WARN: html.badge("warning", "neutral")}
    rows = [
        (f"{time:.2f}", badges.get(level, html.badge("fault", "bad")), source, text)
        for time, level, source, text in shown
    ]
    yield html.table(("Time (s)", "", "Source", "Event"), rows) if rows else html.paragraph("None.")
    if len(run.events) > len(shown):
        yield html.paragraph(f"{len(run.events) - len(shown)} more are in the CSV export.")


def _settings(run: Run) -> Iterator[str]:
    yield html.heading("Settings")
    if not run.settings:
        yield html.paragraph("The file does not hold them.")
        return
    defaults = fitted(Config(), run.robot).as_dict()
    rows = [
        (key, value, defaults.get(key, ""))
        for key, value in run.settings.items()
        if value != defaults.get(key)
    ]
    yield html.paragraph(
        f"{len(rows)} of {len(run.settings)} differ from the defaults for this robot."
    )
    if rows:
        yield html.table(("Setting", "Value", "Default"), rows)


def export_pdf(run: Run, at: float | None, folder: Path) -> None:
    """Each of the page's plots as a vector drawing."""
    window, view = close_up(run, at), fault_view(run, at)
    for stem, drawing, _ in view.figures() if view else ():
        (folder / f"{stem}.pdf").write_bytes(pdf_bytes(drawing))
    for name, (_, panels, _, _) in zip(_STEMS, _SECTIONS, strict=True):
        if figure := _figure(run, panels, window):
            (folder / f"{name}.pdf").write_bytes(pdf_bytes(figure))
    if figure := ground_figure(run.ground):
        (folder / "ground.pdf").write_bytes(pdf_bytes(figure))


def export_csv(run: Run, folder: Path, full_rate: bool = False) -> None:
    """A file for each series, named for its topic, and the events and settings."""
    for topic, series in (run.series | run.samples if full_rate else run.series).items():
        table = np.column_stack((series.time, series.values))
        rows = ([None if value != value else value for value in row.tolist()] for row in table)
        write_csv(folder / f"{topic.replace('/', '_')}.csv", ("time", *series.labels), rows)
    write_csv(folder / "events.csv", ("time", "level", "source", "text"), run.events)
    if run.settings:
        write_csv(folder / "settings.csv", ("key", "value"), run.settings.items())
