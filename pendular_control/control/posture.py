"""Getting up and lying down: smooth joint-space moves that start from the measured pose."""

from __future__ import annotations

import numpy as np

from pendular_control.core.settings.control import ControlSettings
from pendular_control.core.types import Array, JointCommand, State
from pendular_control.model.description import Description

ON_ITS_LEGS = 0.9  # thigh lengths of trunk above the feet, from which a robot needs no lifting
TUCK_SPEED = 1.5  # rad/s of the joint that has furthest to go
STIFFENING_TIME = 0.3  # s in which the gains of a lying robot rise from nothing
SETTLING_TIME = 0.05  # s, for the estimator to find the contacts


class PostureMove:
    """A sequence of poses, each reached in its own time."""

    def __init__(
        self, start: float, poses: list[Array], durations: list[float], stiffening: float
    ) -> None:
        self._start, self._poses, self._durations = start, poses, durations
        self._stiffening = stiffening

    def is_done(self, time: float) -> bool:
        return time - self._start >= sum(self._durations)

    def command(self, time: float, settings: ControlSettings) -> JointCommand:
        elapsed = time - self._start
        stiffness = min(elapsed / self._stiffening, 1.0) if self._stiffening else 1.0
        position, velocity = self._poses[-1].copy(), np.zeros(12)
        for index, duration in enumerate(self._durations):
            if elapsed < duration:
                s, travel = elapsed / duration, self._poses[index + 1] - self._poses[index]
                position = self._poses[index] + s * s * (3 - 2 * s) * travel
                velocity = 6 * s * (1 - s) / duration * travel
                break
            elapsed -= duration
        kp, kd = np.full(12, stiffness * settings.posture_kp), np.full(12, settings.posture_kd)
        return JointCommand(time, position, velocity, kp, kd, np.zeros(12))


def _allowed(robot: Description, pose: Array) -> Array:
    return np.clip(pose, robot.command_lower, robot.command_upper)


def getting_up(robot: Description, state: State, settings: ControlSettings) -> PostureMove:
    """Hold a robot that already stands; else tuck the feet in under the hips, then rise."""
    measured = _allowed(robot, state.joint_position)
    clearance = state.position[2] - state.foot_position[:, 2].max()
    if clearance > ON_ITS_LEGS * robot.thigh_length and state.contact.sum() > 2:
        return PostureMove(state.time, [measured, measured], [SETTLING_TIME], 0.0)
    tucked = _allowed(robot, robot.lying)
    tuck_time = max(np.abs(tucked - measured).max() / TUCK_SPEED, STIFFENING_TIME)
    durations = [tuck_time, settings.stand_up_time]
    return PostureMove(state.time, [measured, tucked, robot.home], durations, STIFFENING_TIME)


def lying_down(robot: Description, state: State, settings: ControlSettings) -> PostureMove:
    poses = [_allowed(robot, state.joint_position), _allowed(robot, robot.lying)]
    return PostureMove(state.time, poses, [settings.stand_up_time], 0.0)
