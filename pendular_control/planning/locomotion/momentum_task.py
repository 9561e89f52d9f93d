"""A commanded Ḣ_task, and the turn of the trunk that follows from it.

The cost α ‖Ḣ‖² + λ ‖Ḣ − Ḣ_task‖² is least at the share λ / (α + λ) of the task (Theorem 7). That
moment turns the trunk, so the attitude's target must turn with it, or the feedback would undo the
task. The task is limited to what the feet can give, and to a turn from which the robot comes back.

Planted feet resist the turn: a Go1's take about 3 N m to twist on the ground. That loss is learnt
from the gap between the planned Ḣ and the measured one, and the whole-body QP makes up for it.
"""

from __future__ import annotations

import numpy as np

from pendular_control.core.constants import GRAVITY
from pendular_control.core.reference import Reference
from pendular_control.core.seams import Situation
from pendular_control.core.settings.control import PlannerSettings
from pendular_control.core.types import Array
from pendular_control.model.robot_model import RobotModel

FURTHEST = np.array([0.25, 0.25, 0.3])  # rad of roll, pitch and yaw, while standing
SUPPORT_SHARE = 0.7  # of the moment that would lift a pair of feet, or make them all slide
STEPPING_SHARE = 0.35  # of both limits that remains while stepping
BRAKING = 15.0  # 1/s at which the turn may close in on its limit
CENTRING = 6.0  # 1/s at which the trunk comes back once there is no task
HELD = 0.02  # s for which a task is expected to stay as it is
LEARNING_TIME = 0.15  # s
SLIDING = 0.1  # rad/s from which the feet's friction acts in full
MOST_DRAG = 0.4  # share of the strongest moment
AT_REST = 1e-4  # rad and rad/s


class MomentumTask:
    """The angles and rates are those that the task has added, about the heading's axes."""

    def __init__(self, model: RobotModel, angles: Array) -> None:
        """It keeps its angles in `angles`."""
        self._model, self._active, self._angles = model, False, angles
        self._rates, self._acceleration = np.zeros((2, 3))
        self._drag, self._momentum = np.zeros((2, 3))

    def add(self, reference: Reference, now: Situation, settings: PlannerSettings) -> None:
        """Put the command's task, and the motion that it leads to, into `reference`."""
        task = now.command.hdot
        if task is None and not self._active:
            return
        share = settings.lambda_ / (settings.alpha + settings.lambda_ or 1)
        if not share:
            self._active = False
            self._angles[:], self._rates, self._acceleration = np.zeros((3, 3))
            return
        angles, rates = _advanced(self._angles, self._rates, self._acceleration, now.dt)
        self._angles[:], self._rates = angles, rates
        cos, sin = np.cos(reference.heading), np.sin(reference.heading)
        to_odom = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        if not reference.moving:
            reference.drag[:] = to_odom @ self._learn_drag(now, to_odom)
        self._momentum = now.body.momentum
        self._active = task is not None or abs(np.r_[angles, rates]).max() > AT_REST

        inertia, pace = np.diag(to_odom.T @ now.body.inertia @ to_odom), self._model.scale.time
        room = STEPPING_SHARE if reference.moving else 1.0
        most = room * self._strongest(now) / inertia

        def towards(goal: Array | float, rate: float) -> Array:
            pull = (rate / pace) ** 2 * (goal - angles) - 2 * rate / pace * rates
            return np.asarray(pull.clip(-most, most))

        self._acceleration = towards(0.0, CENTRING)
        if task is not None:
            wanted, edge = share * np.array(task) / inertia, room * FURTHEST
            self._acceleration = wanted.clip(towards(-edge, BRAKING), towards(edge, BRAKING))
            reference.task_limited = bool((self._acceleration != wanted).any())
        times, targets = reference.times, reference.roll_pitch_yaw
        for k in range(reference.count + 1):
            targets[k] += angles
            reference.spin[k] = rates
            if k < reference.count:
                turning = self._acceleration if times[k] < HELD else towards(0.0, CENTRING)
                reference.hdot_task[k] = to_odom @ (inertia * turning) / share
                angles, rates = _advanced(angles, rates, turning, times[k + 1] - times[k])

    def _learn_drag(self, now: Situation, to_odom: Array) -> Array:
        """The moment that the feet's friction takes at the present rates."""
        direction = np.tanh(self._rates * self._model.scale.time / SLIDING)
        if self._active and now.plan:
            lost = (now.plan.hdot * now.dt - now.body.momentum + self._momentum) @ to_odom
            learnt = self._drag + lost * direction / LEARNING_TIME
            self._drag = learnt.clip(0, MOST_DRAG * self._strongest(now))
        return np.asarray(self._drag * direction)

    def _strongest(self, now: Situation) -> Array:
        """The largest moments that four feet should be asked for."""
        width, length = self._model.half_width, self._model.half_length
        levers = np.array([width, length, now.state.ground_friction * np.hypot(width, length)])
        return SUPPORT_SHARE * now.body.mass * GRAVITY * levers


def _advanced(angles: Array, rates: Array, acceleration: Array, dt: float) -> tuple[Array, Array]:
    return angles + dt * (rates + dt / 2 * acceleration), rates + dt * acceleration
