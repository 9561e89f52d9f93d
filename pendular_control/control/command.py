"""The simple kinds of command: damping, and following a motion."""

from __future__ import annotations

from pendular_control.core.records import Records
from pendular_control.core.types import Array, State
from pendular_control.model.motors import MotorCommand
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import inner, kernel
from pendular_control.numerics.splines import hermite, interval_at
from pendular_control.numerics.vectors import clamp

Curves = tuple[Array, ...]  # times, then a command's five fields for each knot


@inner
def _allowed(robot: Robot, joint: int, angle: float) -> float:
    return clamp(angle, robot.command_lower[joint], robot.command_upper[joint])


@kernel
def damp(
    out: Records[MotorCommand], robot: Records[Robot], state: Records[State], damping: float
) -> None:
    """Viscous braking only. The position has no gain, but must still be within the limits."""
    command = out[0]
    for j in range(12):
        command.position[j] = _allowed(robot[0], j, state[0].joint_position[j])
        command.velocity[j] = command.kp[j] = command.torque[j] = 0.0
        command.kd[j] = damping


@kernel
def follow_curves(
    out: Records[MotorCommand],
    robot: Records[Robot],
    state: Records[State],
    curves: Curves,
    time: float,
) -> None:
    """The command `time` seconds into a motion, which is held at its ends."""
    command, limit = out[0], robot[0].torque_limit
    times, position, velocity, kp, kd, torque = curves
    k = interval_at(times, time)
    span = max(times[k + 1] - times[k], 1e-9)
    s = clamp(time - times[k], 0.0, span)
    early, late = 1 - s / span, s / span
    for j in range(12):
        q, ends = state[0].joint_position[j], (position[k + 1, j], velocity[k + 1, j])
        wanted, speed, _ = hermite(position[k, j], velocity[k, j], ends[0], ends[1], span, s)
        command.position[j] = target = _allowed(robot[0], j, wanted)
        command.velocity[j] = speed if time < times[-1] else 0.0
        # A limp leg can lie where no target may be. A softer spring to the nearest target that is
        # allowed pulls it just as hard.
        softer = 1.0 if target == wanted else clamp((wanted - q) / (target - q + 1e-12), 0.0, 1.0)
        command.kp[j] = softer * (early * kp[k, j] + late * kp[k + 1, j])
        command.kd[j] = early * kd[k, j] + late * kd[k + 1, j]
        command.torque[j] = clamp(
            early * torque[k, j] + late * torque[k + 1, j], -limit[j], limit[j]
        )
