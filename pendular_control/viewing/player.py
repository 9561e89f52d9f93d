"""The page's controls for a recording."""

from __future__ import annotations

import math
from collections import deque
from textwrap import shorten
from typing import Any

from pendular_control.recording.collector import MODE
from pendular_control.viewing.page import Page
from pendular_control.viewing.playback import Playback
from pendular_control.viewing.plots import WINDOW

_SPEEDS = {f"{speed:g}×": speed for speed in (0.1, 0.25, 0.5, 1, 2, 4)}
_HOLD = 3.0  # s of wall time on the last moment, before it starts again
_CHOOSE = "an event…"
_LONGEST_LABEL = 70  # characters


class Player:
    """Call `advance` for each picture. It plays from the start, again and again."""

    def __init__(self, page: Page, playback: Playback) -> None:
        self._page, self._playback, gui = page, playback, page.server.gui
        self.time, self._plotted, self._held = playback.start, math.inf, 0.0
        self._sought: deque[float] = deque(maxlen=1)  # by the server's threads
        self._events = {}
        for time, _, source, text in playback.run.events:
            words = shorten(text if source == MODE else f"{source}: {text}", _LONGEST_LABEL)
            self._events[f"{time:.2f} s, {words}"] = time
        with gui.add_folder("Playback", order=1):
            # The slider's ends are whole steps, on or beyond the recording's.
            first, last = math.floor(100 * playback.start), math.ceil(100 * playback.end)
            self.slider = gui.add_slider("Time (s)", first / 100, last / 100, 0.01, first / 100)
            self.playing = gui.add_checkbox("Play", True)
            self.speed = gui.add_dropdown("Speed", tuple(_SPEEDS), initial_value="1×")
            self.jump = gui.add_dropdown("Jump to", (_CHOOSE, *self._events))
        self.slider.on_update(self._dragged)
        self.jump.on_update(self._jumped)

    def advance(self, seconds: float) -> None:
        """Move on by this much wall time, and show the result."""
        start, end = self._playback.start, self._playback.end
        if self._sought:
            self.time, self._held = min(max(self._sought.pop(), start), end), _HOLD
        elif self.playing.value and self.time < end:
            self.time, self._held = min(self.time + seconds * _SPEEDS[self.speed.value], end), 0.0
        elif self.playing.value:
            self._held += seconds
            self.time = start if self._held >= _HOLD else end
        self.slider.value = round(self.time, 2)
        if not self.time - WINDOW <= self._plotted <= self.time:
            self._plotted = self.time - WINDOW
        for moment in self._playback.reported(self._plotted, self.time):
            self._page.plots.add(moment)
        self._plotted = self.time
        self._page.show(self._playback.at(self.time))

    def seek(self, time: float) -> None:
        """Pause at this time."""
        self.playing.value = False
        self._sought.append(time)

    def _dragged(self, event: Any) -> None:
        if event.client_id is not None:  # and not moved by `advance`
            self.seek(self.slider.value)

    def _jumped(self, _: Any) -> None:
        if self.jump.value in self._events:
            self.seek(self._events[self.jump.value])
            self.jump.value = _CHOOSE
