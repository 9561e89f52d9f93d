"""What happens to every command on its way out: it is governed, remembered, and later checked."""

from __future__ import annotations

from pendular_control.control import loop_delay, motor_watch
from pendular_control.control.governor import govern
from pendular_control.core.records import Record, Records, array_field, numbers_of
from pendular_control.core.settings.guard import GuardSettings
from pendular_control.core.types import Array, JointCommand, State
from pendular_control.model.envelope import Envelope, envelope
from pendular_control.model.motors import MotorCommand, from_values
from pendular_control.model.robot_model import Robot, RobotModel
from pendular_control.numerics.compiled import kernel

ARMING = 0.2  # s for which a bridge may hold the first commands back, before its guard's ramp
# How the motors are being used. RISING is on the way up from the ground, or down to it.
DAMPED, RISING, WORKING = range(3)


class _Past(Record):
    delay: loop_delay.Delay
    failing: Array = array_field(12)
    driven_for: float
    alive_for: float


class _Memory(Record):
    robot: Robot
    limits: Envelope
    obeyed_after: float
    past: _Past


@kernel
def _send(
    memory: Records[_Memory],
    command: Records[MotorCommand],
    state: Records[State],
    use: int,
    dt: float,
) -> tuple[float, bool]:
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
    """Write a command into `record`, then call `send`."""

    def __init__(self, model: RobotModel) -> None:
        self.record = MotorCommand.new()
        self._values = numbers_of(self.record)
        self._model, self._memory = model, _Memory.new()
        self._memory[0].robot = model.record[0]
        self.reset()

    def configure(self, guard: GuardSettings) -> None:
        limits = envelope(self._model, guard)
        self._memory[0].limits = limits.record[0]
        self._memory[0].obeyed_after = guard.ramp_time + ARMING

    def reset(self) -> None:
        """Forget the past commands."""
        self._memory[0].past = _Past.new()[0]
        self.latency = 0.0  # s from a sample to its torque; assumed, without torque readings
        self.fault = ""  # names a motor that is dead

    def send(self, state: State, use: int, dt: float) -> JointCommand:
        """The command that answers `state`, which came `dt` after the last."""
        self.latency, dead = _send(self._memory, self.record, state.record, use, dt)
        self.fault = ""
        if dead:
            failing = self._memory[0].past.failing
            self.fault = motor_watch.describe_dead(failing, self._model.joint_names)
        return from_values(state.time, self._values)
