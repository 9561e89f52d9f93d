"""The last word on a command: no joint is driven too fast, into its stop, or with too much power.

The plan and the QP keep to the envelope as long as the world is as they believe. A foot that finds
no ground is not, and its leg would reach any speed before the next command came. Only the motor's
own damping acts soon enough, so this sets it to balance the drive at the highest allowed speed.
"""

from __future__ import annotations

from pendular_control.core.types import State
from pendular_control.model.envelope import Envelope
from pendular_control.model.motors import MotorCommand
from pendular_control.model.robot_model import Ratios
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import clamp

MAX_DAMPING = 3.0  # N m s/rad; more would amplify the noise of a real motor's speed
LOOK_AHEAD = 0.25  # of the way to its target speed that a joint goes before the command acts
FIRMEST_DAMPING = 1.6  # times the commanded damping, which a real Go1's motors are reported to give
SWING_SHARE = 0.3  # of the power that swinging legs keep, whatever the others need
BRAKING_TIME = 0.03  # s: a joint may go at the speed that would take it to its stop in this time


@inner
def govern(command: MotorCommand, state: State, limits: Envelope, scale: Ratios) -> None:
    """Change a command in place."""
    position, velocity, kp, kd, torque = (
        command.position,
        command.velocity,
        command.kp,
        command.kd,
        command.torque,
    )
    q, dq, firmest = (
        state.joint_position,
        state.joint_velocity,
        MAX_DAMPING * scale.torque * scale.time,
    )
    bearing = swinging = 0.0  # W in the joints without and with a stiffness
    for j in range(12):
        most = limits.speed[j]
        fastest = clamp((limits.upper[j] - q[j]) / BRAKING_TIME, 0.0, most)
        slowest = clamp((limits.lower[j] - q[j]) / BRAKING_TIME, -most, 0.0)
        velocity[j] = clamp(velocity[j], 0.85 * slowest, 0.85 * fastest)
        if fastest == 0 or slowest == 0:  # here even damping must not hold the joint at its stop
            velocity[j] = min(velocity[j], dq[j]) if fastest == 0 else max(velocity[j], dq[j])
        drive = torque[j] + kp[j] * (position[j] - q[j])
        headroom = fastest - velocity[j] if drive > 0 else velocity[j] - slowest
        if abs(drive) > kd[j] * headroom:
            kd[j] = max(min(abs(drive) / (headroom + 1e-9), firmest), kd[j])
            share = min(kd[j] * headroom / abs(drive), 1.0)
            kp[j], torque[j], drive = share * kp[j], share * torque[j], share * drive
        damping = kd[j] * (velocity[j] - dq[j])
        effort = max(abs(drive + damping), abs(drive + FIRMEST_DAMPING * damping))
        power = min(effort, limits.torque[j]) * abs(dq[j] + LOOK_AHEAD * (velocity[j] - dq[j]))
        bearing, swinging = bearing + power * (kp[j] == 0), swinging + power * (kp[j] != 0)
    if bearing + swinging > limits.power:  # a late step can be made up for, but a sag cannot
        spare = max(limits.power - bearing, min(SWING_SHARE * limits.power, swinging))
        for j in range(12):
            share = (
                spare / (swinging + 1e-9) if kp[j] else (limits.power - spare) / (bearing + 1e-9)
            )
            share = min(share, 1.0)
            kp[j], kd[j], torque[j] = share * kp[j], share * kd[j], share * torque[j]
