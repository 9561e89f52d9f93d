"""The page: the robot, what it is doing and why, the plots and the switches."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import Any

from markupsafe import Markup

from pendular_control.core.types import Mode
from pendular_control.recording.types import ERROR
from pendular_control.robot.sim.stage import VIEWS, Stage
from pendular_control.telemetry.moment import Moment, Notice
from pendular_control.telemetry.monitor import PERIOD
from pendular_control.telemetry.overlay import LAYERS
from pendular_control.viewing.plots import Plots
from pendular_control.viewing.scenery import GROUND, ROBOT, Scenery
from pendular_control.viewing.server import HOST, start_server

FRAME_PERIOD = 0.04  # s of wall time between pictures
_PLOT_PERIOD = 0.2  # s
_SWITCHES = {"Robot": (ROBOT,), "Ground": (GROUND,), **LAYERS}
_MODES = {
    None: "No mode is reported",
    Mode.PASSIVE: "Passive: the motors only damp",
    Mode.LIFTED: "Lifted off the ground",
    Mode.RIGHTING: "Getting up from a fall",
}
_LONGEST_NOTICE = 400  # characters
_RED, _AMBER, _GREEN = "#b3261e", "#8a5a00", "#00694d"
_STATUS = Markup(
    '<div role="status" style="margin:0 .75em .5em;padding:.5em .7em;border-radius:4px;color:#fff;'
    'background:{};overflow-wrap:anywhere"><b>{}</b>{}</div>'
)
_NOTICE = Markup('<div style="font-size:.85em">{} <span style="opacity:.8">({})</span></div>')


class Page:
    """It serves from the start. `set_stage`, then `show`, all from one thread at a time."""

    def __init__(self, port: int) -> None:
        self.server = start_server(port)
        self.url = f"http://{HOST}:{self.server.get_port()}"
        gui = self.server.gui
        gui.main_panel.dock_right()
        self._status = gui.add_html("", order=0)
        self.say("Starting")
        with gui.add_folder("Plots", order=2):
            self.plots = Plots(gui)
        with gui.add_folder("Show", order=3):
            self.switches = {label: gui.add_checkbox(label, True) for label in _SWITCHES}
        with gui.add_folder("Camera", order=4):
            self._follow = gui.add_checkbox("Follow", True)
            gui.add_button_group("View", tuple(VIEWS)).on_click(self._look)
        self._scenery: Scenery | None = None
        self._plotted = -math.inf
        self.server.on_client_connect(self._aim)

    def set_stage(self, stage: Stage, title: str) -> None:
        """Put up a robot and its scene, in place of any other."""
        if self._scenery:
            self._scenery.remove()
        self._scenery = Scenery(self.server, stage)
        self.plots.begin(stage.robot)
        self.server.gui.set_panel_label(title)
        for client in self.server.get_clients().values():
            self._aim(client)

    def say(self, headline: str, notices: Sequence[Notice] = (), colour: str = _AMBER) -> None:
        """Set the words at the top. They are escaped, so they may come from anywhere."""
        worst_first = sorted(notices, key=lambda notice: -notice.level)
        lines = (_NOTICE.format(n.text[:_LONGEST_NOTICE], n.source) for n in worst_first)
        self._status.content = str(_STATUS.format(colour, headline, Markup().join(lines)))

    def show(self, moment: Moment) -> None:
        """Draw a moment, and the plots if they are due."""
        mode, notices = moment.mode, moment.notices
        if mode == Mode.FAULT or any(notice.level >= ERROR for notice in notices):
            self.say("Stopped", notices, _RED)
        else:
            words = _MODES.get(mode) or Mode(mode or 0).name.replace("_", " ").capitalize()
            self.say(words, notices, _AMBER if notices else _GREEN)
        off = [_SWITCHES[label] for label, switch in self.switches.items() if not switch.value]
        if self._scenery:
            with self.server.atomic():
                self._scenery.draw(moment, sum(off, ()), self._follow.value)
        if time.monotonic() > self._plotted + _PLOT_PERIOD:
            self._plotted = time.monotonic()
            self.plots.draw()

    def close(self) -> None:
        """Send what is left, which a browser goes on showing, and stop serving."""
        self.server.flush()
        time.sleep(2 * FRAME_PERIOD)
        self.server.stop()

    def _look(self, event: Any) -> None:
        self._follow.value = True
        self._aim(event.client, event.target.value)

    def _aim(self, client: Any, view: str = "quarter") -> None:
        if self._scenery and client:
            self._scenery.aim(client.camera, view, upright=client.camera.aspect < 1)


def follow(page: Page, newest: Callable[[], Moment | None], stopping: Callable[[], bool]) -> None:
    """Show what `newest` gives, until `stopping`."""
    due, last = 0.0, False
    while not last:
        time.sleep(PERIOD)
        last = stopping()
        if moment := newest():
            page.plots.add(moment)
            if last or time.monotonic() >= due:
                due = time.monotonic() + FRAME_PERIOD - PERIOD / 2
                page.show(moment)


@contextmanager
def following(page: Page, newest: Callable[[], Moment | None]) -> Iterator[None]:
    """The same in a thread of its own, while the block runs."""
    done = Event()
    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(follow, page, newest, done.is_set)
        try:
            yield
        finally:
            done.set()
    outcome.result()
