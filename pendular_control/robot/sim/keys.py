"""Driving the robot from the viewer's keyboard."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pendular_control.core.constants import GAITS
from pendular_control.core.settings.control import CommandSettings
from pendular_control.core.types import Command

# GLFW's codes. MuJoCo's viewer has taken every letter for its own switches.
UP, DOWN, LEFT, RIGHT, COMMA, PERIOD, SPACE, ENTER = 265, 264, 263, 262, 44, 46, 32, 257
INSERT, DELETE, HOME = 260, 261, 268
HELP = {
    "Up, Down": "faster, slower",
    "Left, Right": "turn",
    "Comma, Period": "sidestep",
    "Enter": "next gait",
    "Space": "stand",
    "Insert, Delete": "jump, flip",
    "Home": "get up from a fall",
}
_SKILLS = {INSERT: "jump", DELETE: "flip", HOME: "recover"}
_STEPS = {  # m/s or rad/s per press
    UP: ("vx", 0.2),
    DOWN: ("vx", -0.2),
    COMMA: ("vy", 0.1),
    PERIOD: ("vy", -0.1),
    LEFT: ("yaw_rate", 0.3),
    RIGHT: ("yaw_rate", -0.3),
}


class Keys:
    """Each press changes `command`, which then holds."""

    def __init__(
        self, command: Command, limits: CommandSettings, gaits: tuple[str, ...] = GAITS
    ) -> None:
        self.command = command
        self.presses = 0
        self._skill = ""
        self._gaits = [gait for gait in gaits if gait != "stand"]
        self._gait = Command().gait if command.gait == "stand" else command.gait
        self._ranges = {
            "vx": (-limits.max_backward, limits.max_forward),
            "vy": (-limits.max_sideways, limits.max_sideways),
            "yaw_rate": (-limits.max_yaw_rate, limits.max_yaw_rate),
        }

    def press(self, key: int) -> None:
        """Take one key. Those that mean nothing here are ignored."""
        if key == SPACE:
            self.command = Command(gait="stand")
        elif key == ENTER:
            self._gait = self._gaits[(self._gaits.index(self._gait) + 1) % len(self._gaits)]
            self.command = replace(self.command, gait=self._gait)
        elif key in _SKILLS:
            self._skill = _SKILLS[key]
        elif key in _STEPS:
            name, step = _STEPS[key]
            low, high = self._ranges[name]
            value = round(min(max(getattr(self.command, name) + step, low), high), 6)
            change: dict[str, Any] = {name: value}
            self.command = replace(self.command, gait=self._gait, **change)
        else:
            return
        self.presses += 1

    def take_skill(self) -> str:
        """The skill that was asked for since the last call, or an empty string."""
        skill, self._skill = self._skill, ""
        return skill
