"""Observations and actions. Deployment, the environment and demonstrations all use these."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.plan import JOINT_KNOTS, PLAN_INTERVALS, Plan
from pendular_control.core.types import Array, Command, JointCommand, State
from pendular_control.learning.policy_file import PolicyFile
from pendular_control.model.robot_model import RobotModel

_JITTER = 0.001  # s by which an action may come early, so that noisy stamps keep the rate
_HELD = 0.3  # s that a plan covers, which is the most that `control.plan_timeout` can be
_KNOT_TIMES, _JOINT_TIMES = (np.linspace(0, _HELD, n) for n in (PLAN_INTERVALS + 1, JOINT_KNOTS))


class Episode:
    """One walk of a policy, from an empty history. Set `last_action` after each observation."""

    def __init__(self, policy: PolicyFile, robot: RobotModel) -> None:
        self._policy, self._robot = policy, robot
        self._order = np.array([robot.joint_names.index(name) for name in policy.joints])
        self._history = np.zeros(policy.size, np.float32)
        self._turn = -math.inf  # when the last observation was due
        self.last_action = np.zeros(12)

    def due(self, time: float) -> bool:
        """Whether the next action is."""
        return not -_JITTER <= time - self._turn < 1 / self._policy.rate - _JITTER

    def observe(self, state: State, command: Command) -> NDArray[np.float32]:
        """The network's input, which now ends with this state."""
        policy, order = self._policy, self._order
        # A period that is no whole number of samples is kept on average.
        period = 1 / policy.rate
        on_time = abs(state.time - self._turn - period) < period / 2
        self._turn = self._turn + period if on_time else state.time
        terms = {
            "linear_velocity": state.velocity @ state.rotation,
            "angular_velocity": state.angular_velocity_body,
            "gravity": -state.rotation[2],
            "command": np.array((command.vx, command.vy, command.yaw_rate)),
            "joint_position": state.joint_position[order] - policy.home,
            "joint_velocity": state.joint_velocity[order],
            "last_action": self.last_action,
        }
        newest = np.concatenate([scale * terms[term] for term, scale in policy.observation])
        self._history = np.concatenate((self._history[len(newest) :], newest), dtype=np.float32)
        return self._history

    def plan(self, state: State, command: Command) -> Plan:
        """The plan that holds the targets of `last_action`."""
        policy, robot = self._policy, self._robot
        wanted = policy.home + policy.action_scale * self.last_action
        target, kp, kd = np.array((wanted, policy.kp, policy.kd))[:, np.argsort(self._order)]
        allowed = target.clip(robot.command_lower, robot.command_upper)
        plan = Plan(time=state.time, moving=True, direct=True)
        plan.knot_times, plan.joint_times = _KNOT_TIMES, _JOINT_TIMES
        plan.joint_position[:], plan.joint_kp[:], plan.joint_kd[:] = allowed, kp, kd
        # A soft joint pushes hard by aiming past its stop. No target may lie there, so the rest of
        # that push is a torque.
        plan.joint_torque[:] = kp * (target - allowed)
        plan.twist[:] = command.vx, command.vy, command.yaw_rate
        plan.stance[:] = state.contact > 0.5  # this and the feet are only for display
        plan.feet[:], plan.swing_points[:] = state.foot_position, state.foot_position[:, None]
        return plan

    def equivalent(self, state: State, command: JointCommand) -> Array:
        """The action under which the motors would give the same torque as under `command`."""
        policy, q, dq = self._policy, state.joint_position, state.joint_velocity
        spring = command.kp * (command.position - q) + command.kd * (command.velocity - dq)
        torque, q, dq = np.array((command.torque + spring, q, dq))[:, self._order]
        return (q + (torque + policy.kd * dq) / policy.kp - policy.home) / policy.action_scale
