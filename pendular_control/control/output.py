"""What happens to every command on its way out: it is governed, remembered, and later checked."""

from __future__ import annotations

import numpy as np

from pendular_control.control import loop_delay, motor_watch
from pendular_control.control.governor import govern
from pendular_control.core.records import Cell, fill, layout, new_cell
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import JointCommand, State
from pendular_control.model.envelope import Envelope, envelope
from pendular_control.model.motors import COMMAND, from_values
from pendular_control.model.robot_model import ROBOT, RobotModel
from pendular_control.numerics.compiled import kernel

ARMING = 0.2  # s for which a bridge may hold the first commands back, before its guard's ramp
# How the motors are being used. RISING is on the way up from the ground, or down to it.
DAMPED, RISING, WORKING = range(3)

_PAST = layout(delay=loop_delay.DELAY, failing=(12,), driven_for=float, alive_for=float)
_MEMORY = layout(robot=ROBOT, limits=Envelope.LAYOUT, obeyed_after=float, past=_PAST)


@kernel
def _send(memory: Cell, command: Cell, state: Cell, use: int, dt: float) -> tuple[float, bool]:
    """Returns the loop's delay, and whether a motor is dead."""
    m, past, now = memory[0], memory[0].past, state[0]
    if use != DAMPED:
        govern(command[0], now, m.limits, m.robot.scale)
    past.driven_for = 0.0 if use == DAMPED else past.driven_for + dt
    loop_delay.remember(past.delay, command[0], now.time)
    loop_delay.compare(past.delay, now, past.driven_for > m.obeyed_after)
    alive = motor_watch.time_shortfalls(past.failing, past.delay.asked, now, m.robot, dt)
    past.alive_for += dt * alive
    # A bridge holds every command back until it is told to stand, and a new one until it has
    # found the controller. That is no fault.
    held_back, dead = not alive and (use != WORKING or past.alive_for < ARMING), False
    for j in range(12):
        if held_back:
            past.failing[j] = 0.0
        dead = dead or past.failing[j] > motor_watch.PERSISTENCE
    return past.delay.steps * loop_delay.RESOLUTION, dead


class Output:
    """Write a command into `cell`, then call `send`."""

    def __init__(self, model: RobotModel) -> None:
        self.cell = new_cell(COMMAND)
        self._values = self.cell.view(np.float64)
        self._model, self._memory = model, new_cell(_MEMORY, robot=model.cell)
        self.reset()

    def configure(self, guard: GuardSettings) -> None:
        limits = envelope(self._model, guard)
        fill(self._memory, limits=limits.cell, obeyed_after=guard.ramp_time + ARMING)

    def reset(self) -> None:
        """Forget the past commands."""
        self._memory["past"].view(np.float64)[:] = 0.0
        self.latency = 0.0  # s from a sample to its torque; assumed, without torque readings
        self.fault = ""  # names a motor that is dead

    def send(self, state: State, use: int, dt: float) -> JointCommand:
        """The command that answers `state`, which came `dt` after the last."""
        self.latency, dead = _send(self._memory, self.cell, state.cell, use, dt)
        self.fault = ""
        if dead:
            failing = self._memory["past"]["failing"][0]
            self.fault = motor_watch.describe_dead(failing, self._model.joint_names)
        return from_values(state.time, self._values)
