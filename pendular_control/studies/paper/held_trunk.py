"""Algorithm 1 holds no attitude, yet the paper's robot trots. Here are two ways that it might."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pendular_control.control.tracking import PlanTracker
from pendular_control.controller import Controller
from pendular_control.core.config import Config
from pendular_control.core.plan import Plan
from pendular_control.core.records import Records
from pendular_control.core.types import Array, State
from pendular_control.model.fitting import fitted
from pendular_control.model.motors import MotorCommand
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import roll_pitch_yaw

JOINT_GAINS = 40.0, 2.0  # N m/rad and N m s/rad on a Go1
TRUNK_GAINS = 20.0, 2.0  # with five times as much, it falls
Feet = NDArray[Any]  # records of `control.targets.Foot`


class _Holder(PlanTracker):
    """Adds to the planted legs' commands, outside every QP. The target is level and heads on."""

    gains: tuple[float, float]
    _heading: float | None = None

    def track(self, state: State, plan: Plan, latency: float, out: Records[MotorCommand]) -> bool:
        if not super().track(state, plan, latency, out):
            return False
        roll, pitch, yaw = roll_pitch_yaw(state.rotation)
        self._heading = yaw if self._heading is None else self._heading
        feet, scale = np.asarray(self.memory[0].targets.feet), self._model.scale
        if (down := feet["planted"]).any():
            tilt = np.array([roll, pitch, np.sin(yaw - self._heading)])
            gains = np.multiply(self.gains, (scale.of("N m"), scale.of("N m s")))
            errors = np.array([tilt, state.angular_velocity_body])
            self._hold(out[0], np.repeat(down, 3), feet[down], errors, gains)
        return True

    def _hold(
        self, out: MotorCommand, joints: NDArray[np.bool_], feet: Feet, errors: Array, gains: Array
    ) -> None:
        raise NotImplementedError


class _Joints(_Holder):
    gains = JOINT_GAINS

    def _hold(
        self, out: MotorCommand, joints: NDArray[np.bool_], feet: Feet, errors: Array, gains: Array
    ) -> None:
        for targets, error in zip((out.position, out.velocity), errors, strict=True):
            shifts = np.cross(error, feet["position_body"])[:, :, None]
            targets[joints] += np.linalg.solve(feet["jacobian"], shifts).ravel()
        out.kp[joints], out.kd[joints] = gains


class _Trunk(_Holder):
    gains = TRUNK_GAINS

    def _hold(
        self, out: MotorCommand, joints: NDArray[np.bool_], feet: Feet, errors: Array, gains: Array
    ) -> None:
        spread = feet["position_body"] - feet["position_body"].mean(axis=0)
        arms = np.cross(spread[:, None], np.eye(3)).reshape(-1, 3)
        forces = np.linalg.lstsq(arms.T, -gains @ errors, rcond=1e-3)[0].reshape(-1, 3)
        out.torque[joints] -= np.einsum("li,lij->lj", forces, feet["jacobian"]).ravel()


def _holding(kind: type[_Holder], config: Config, model: RobotModel) -> Controller:
    controller = Controller(config, model)
    controller.whole_body.tracker = kind(model)
    controller.whole_body.configure(fitted(config, model))
    return controller


def joint_pd(config: Config, model: RobotModel) -> Controller:
    """Springs and dampers in the joints, towards the angles that a level trunk would have."""
    return _holding(_Joints, config, model)


def trunk_pd(config: Config, model: RobotModel) -> Controller:
    """A spring and damper on the attitude, as the least forces that add no net force."""
    return _holding(_Trunk, config, model)
