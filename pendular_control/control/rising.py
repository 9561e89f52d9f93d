"""Getting up, dangling and lying down: smooth moves of the joints from the measured pose.

Each is a `Behaviour`. The whole-body controller runs them itself, so that they need no planner.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.reference import JointMotion
from pendular_control.core.seams import Situation
from pendular_control.core.types import Array, State
from pendular_control.model.poses import to_joints, to_own
from pendular_control.model.robot_model import RobotModel

ON_ITS_LEGS = 0.72  # share of its usual height from which a robot needs no lifting
TUCK_SPEED = 1.5  # rad/s of the joint that has furthest to go
STIFFENING_TIME = 0.3  # s, the least in which the gains of a lying robot rise from nothing
DANGLING_TIME = 0.5  # s in which a lifted robot's legs reach the standing pose
SETTLING_TIME = 0.05  # s, for the estimator to find the contacts


class PostureMove:
    """From rest to rest through a sequence of poses. `config` is fitted to the robot."""

    tilt = 0.0
    motion: JointMotion

    def __init__(self, config: Config, model: RobotModel) -> None:
        self._settings, self._robot = config.control, model
        self._tucked = self._allowed(model.lying)

    def reset(self, state: State) -> None:
        steps, limp = self._steps(state)
        poses = np.array([state.joint_position, *(pose for pose, _ in steps)])
        kp, kd = (
            np.full(poses.shape, x) for x in (self._settings.posture_kp, self._settings.posture_kd)
        )
        kp[0] *= not limp
        times, still = np.cumsum([0.0, *(duration for _, duration in steps)]), np.zeros(poses.shape)
        self.motion = JointMotion(state.time, times, poses, still, kp, kd, still)

    def update(self, now: Situation) -> JointMotion:
        return self.motion

    def is_over(self, state: State) -> bool:
        return bool(state.time - self.motion.start >= self.motion.times[-1])

    def _steps(self, state: State) -> tuple[list[tuple[Array, float]], bool]:
        """Each pose with the time to reach it, and whether the legs start limp."""
        raise NotImplementedError

    def _allowed(self, pose: Array) -> Array:
        return np.clip(pose, self._robot.command_lower, self._robot.command_upper)


class Rising(PostureMove):
    """Hold a robot that already stands; else tuck the feet in under the hips, then rise."""

    def _steps(self, state: State) -> tuple[list[tuple[Array, float]], bool]:
        robot, measured = self._robot, state.joint_position
        clearance = ((state.position - state.foot_position) @ state.rotation[:, 2]).min()
        if clearance > ON_ITS_LEGS * (robot.height - robot.foot_radius):
            # Until the motors push, feet that stand can seem to hang; a pose near `home` tells.
            standing = state.contact.sum() > 2
            reach = np.abs(robot.home - measured).max() / TUCK_SPEED
            if standing or reach < STIFFENING_TIME:
                return [(measured, SETTLING_TIME)], False
        poses = [self._folded(measured), self._tucked]
        fold, swing = (np.abs(b - a).max() / TUCK_SPEED for a, b in pairwise([measured, *poses]))
        durations = max(fold, STIFFENING_TIME), swing, self._settings.stand_up_time
        return list(zip([*poses, robot.home], durations, strict=True)), True

    def _folded(self, measured: Array) -> Array:
        """A long leg that swept in under the trunk would tip it over. So each first folds along the
        line from its hip to its foot, and swings in only when it is short.
        """
        legs = self._robot.legs
        (hip, thigh, knee), tucked = to_own(legs, measured).T, to_own(legs, self._tucked).T
        outward = -legs["bend"]
        folded = outward * np.maximum(
            outward * (thigh + (knee - tucked[2]) / 2), outward * tucked[1]
        )
        hip = hip * (np.cos(thigh) > 0)  # knees that lean together over the back would lock
        return self._allowed(to_joints(legs, np.c_[hip, folded, tucked[2]]))


class Dangling(PostureMove):
    """Bring the legs of a lifted robot to the pose in which it can be put down."""

    def _steps(self, state: State) -> tuple[list[tuple[Array, float]], bool]:
        return [(self._robot.home, DANGLING_TIME)], False


class Sinking(PostureMove):
    """Lie down."""

    def _steps(self, state: State) -> tuple[list[tuple[Array, float]], bool]:
        return [(self._tucked, self._settings.stand_up_time)], False
