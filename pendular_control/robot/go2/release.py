"""Taking the motors from the Go2's built-in controller, without dropping the robot."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from pendular_control.core.errors import RefusedError
from pendular_control.robot.go2.link import Go2Link
from pendular_control.robot.go2.messages import LIE_DOWN, RELEASE_MODE, SPORT
from pendular_control.robot.go2.service import Client
from pendular_control.robot.unitree.state import RobotState

PATIENCE = 10.0  # s for each stage
FOLDED = -2.4  # rad; the vendor's standing knee is at −1.3, and its folded one at −2.65
STILL = 0.5  # rad/s
REST = 0.5  # s for which the robot must have lain still
_REPEAT = 1.0  # s between requests, as in the vendor's example


def is_lying(state: RobotState) -> bool:
    """Whether every knee is folded, and no joint moves."""
    motors = state.fields["motors"]
    folded = np.all(motors["position"][2::3] < FOLDED)
    return bool(folded and np.all(np.abs(motors["velocity"]) < STILL))


def release(link: Go2Link) -> Generator[str, float, str]:
    """Send it the time, often. It yields what it is doing, and returns what has become of it.

    Raises `RefusedError` if a stage fails. It sends no command to the motors.
    """
    sport = Client(link.participant, SPORT)
    began = now = yield "Listening."
    while link.mode is None:
        link.receive(now)
        if now - began > PATIENCE:
            raise RefusedError(link.objection if link.is_up(now) else link.explain_silence(now))
        now = yield "Listening."
    if not link.mode:
        return "The built-in controller is off already."
    began = due = moved_at = seen_at = now
    while seen_at - moved_at < REST:
        if states := link.receive(now):
            lying = all(map(is_lying, states)) and now - seen_at < REST
            seen_at, moved_at = now, moved_at if lying else now
        if now >= due:
            due = now + _REPEAT
            sport.ask(LIE_DOWN)
        if now - began > PATIENCE:
            raise RefusedError("the robot has not lain down, so its controller is left on")
        now = yield "Laying the robot down."
    began = due = now
    while link.mode != "":
        if not all(map(is_lying, link.receive(now))):
            moved_at = now
        if link.mode and now >= due and now - moved_at >= REST:
            due = now + _REPEAT
            link.switcher.ask(RELEASE_MODE)
        if now - began > PATIENCE:
            raise RefusedError("the robot lies, but does not say that its controller is off")
        now = yield "Switching the built-in controller off."
    return "The robot lies, and its built-in controller is off."
