"""Getting up and lying down: smooth joint-space moves that start from the measured pose."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from pendular_control.core.settings.control import ControlSettings
from pendular_control.core.types import Array, JointCommand, State
from pendular_control.model.description import Description

ON_ITS_LEGS = 0.9  # thigh lengths of trunk above the feet, from which a robot needs no lifting
TUCK_SPEED = 1.5  # rad/s of the joint that has furthest to go
STIFFENING_TIME = 0.3  # s in which the gains of a lying robot rise from nothing
DANGLING_TIME = 0.5  # s in which a lifted robot's legs reach the standing pose
SETTLING_TIME = 0.05  # s, for the estimator to find the contacts


class PostureMove:
    """From the measured pose through a sequence of poses, each reached in its own time."""

    def __init__(
        self,
        robot: Description,
        state: State,
        poses: list[Array],
        durations: list[float],
        stiffening: float = 0.0,
    ) -> None:
        self._robot, self._start = robot, state.time
        self._poses, self._durations = [state.joint_position, *poses], durations
        self._stiffening = stiffening

    def is_done(self, time: float) -> bool:
        return time - self._start >= sum(self._durations)

    def command(self, state: State, settings: ControlSettings) -> JointCommand:
        elapsed = state.time - self._start
        stiffness = min(elapsed / self._stiffening, 1.0) if self._stiffening else 1.0
        wanted, velocity = self._poses[-1], np.zeros(12)
        for index, duration in enumerate(self._durations):
            if elapsed < duration:
                s, travel = elapsed / duration, self._poses[index + 1] - self._poses[index]
                wanted = self._poses[index] + s * s * (3 - 2 * s) * travel
                velocity = 6 * s * (1 - s) / duration * travel
                break
            elapsed -= duration
        # A limp leg can lie where no target may be. A softer spring to the nearest target that is
        # allowed pulls it just as hard.
        position, q = _allowed(self._robot, wanted), state.joint_position
        softer = np.divide(wanted - q, position - q, out=np.ones(12), where=position != q)
        kp = stiffness * settings.posture_kp * softer.clip(0.0, 1.0)
        kd = np.full(12, settings.posture_kd)
        return JointCommand(state.time, position, velocity, kp, kd, np.zeros(12))


def _allowed(robot: Description, pose: Array) -> Array:
    return np.clip(pose, robot.command_lower, robot.command_upper)


def getting_up(robot: Description, state: State, settings: ControlSettings) -> PostureMove:
    """Hold a robot that already stands; else tuck the feet in under the hips, then rise."""
    measured = state.joint_position
    clearance = state.position[2] - state.foot_position[:, 2].max()
    if clearance > ON_ITS_LEGS * robot.thigh_length and state.contact.sum() > 2:
        return PostureMove(robot, state, [measured], [SETTLING_TIME])
    # A long leg that swept in under the trunk would tip it over. So each first folds along the line
    # from its hip to its foot, and swings in only when it is short.
    tucked, folded = _allowed(robot, robot.lying), measured.copy()
    folded[2::3] = tucked[2::3]
    folded[1::3] = np.maximum(measured[1::3] + (measured[2::3] - tucked[2::3]) / 2, tucked[1::3])
    folded[0::3] *= np.cos(measured[1::3]) > 0  # knees that lean together over the back would lock
    poses = [_allowed(robot, folded), tucked]
    fold, swing = (np.abs(b - a).max() / TUCK_SPEED for a, b in pairwise([measured, *poses]))
    durations = [fold, max(swing, STIFFENING_TIME - fold), settings.stand_up_time]
    return PostureMove(robot, state, [*poses, robot.home], durations, STIFFENING_TIME)


def dangling(robot: Description, state: State) -> PostureMove:
    """Bring the legs of a lifted robot to the pose in which it can be put down."""
    return PostureMove(robot, state, [robot.home], [DANGLING_TIME])


def lying_down(robot: Description, state: State, settings: ControlSettings) -> PostureMove:
    return PostureMove(robot, state, [_allowed(robot, robot.lying)], [settings.stand_up_time])
