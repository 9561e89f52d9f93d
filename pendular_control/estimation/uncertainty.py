"""How far the estimate may be from the truth, in the form that ROS's odometry has."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.settings.control import EstimatorSettings
from pendular_control.core.types import Array, State
from pendular_control.estimation.base_filter import ATTITUDE, GYRO_BIAS, POSITION, SIZE, VELOCITY
from pendular_control.model.robot_model import RobotModel

_SAMPLE_PERIOD = 0.002  # s, which turns a noise density into the error of one sample
# The filter takes the legs' errors for white noise. But feet slip and sink the same way at every
# step, which it cannot see. These are fitted to the simulator.
DRIFT = np.array([0.015, 0.015, 0.005])  # of the position, per metre travelled
SPEED_ERROR = 0.015  # of the velocity, per m/s
SETTLING = 0.01  # m by which a Go1's soft feet sink and roll as it first stands on them
_TRAIL_PERIOD = 0.1  # s between the places whose distances are summed


def assumed_imu_errors(settings: EstimatorSettings) -> tuple[float, float, float]:
    """What the filter takes for the errors of one orientation, gyro and accelerometer reading."""
    root = math.sqrt(_SAMPLE_PERIOD)
    return settings.orientation_noise, settings.gyro_noise / root, settings.accel_noise / root


class Uncertainty:
    """Give every state to `follow`, and ask for `covariances` when they are needed."""

    def __init__(self, config: Config, robot: RobotModel) -> None:
        self._settling = SETTLING * robot.scale.length
        # The trunk's origin is at −lever from the IMU, so ω moves it by lever × ω.
        self._lever = np.cross(np.eye(3), robot.imu_position)
        self._jacobian = np.zeros((12, SIZE + 3))  # by the filter's error, then the gyro's noise
        self._errors = np.zeros((SIZE + 3, SIZE + 3))
        self._jacobian[:3, POSITION : POSITION + 3] = np.eye(3)
        by_rate = np.r_[self._lever, np.eye(3)]
        self._jacobian[6:, GYRO_BIAS : GYRO_BIAS + 3] = self._jacobian[6:, SIZE:] = -by_rate
        self.configure(config)
        self.reset()

    def configure(self, config: Config) -> None:
        """Use new settings."""
        self._errors[SIZE:, SIZE:] = assumed_imu_errors(config.estimator)[1] ** 2 * np.eye(3)

    def reset(self) -> None:
        """Start again, as the estimator does."""
        self.travelled = 0.0  # m
        self._time, self._place = math.inf, np.zeros(3)

    def follow(self, state: State) -> None:
        """Sum the distance travelled."""
        elapsed = state.time - self._time
        if 0 <= elapsed < _TRAIL_PERIOD:
            return
        if elapsed < 0:  # `odom` has started afresh
            self.travelled = 0.0
        elif elapsed < _TRAIL_PERIOD + LONGEST_GAP:
            self.travelled += math.dist(state.position, self._place)
        self._time, self._place = state.time, state.position

    def covariances(self, state: State, of_filter: Array) -> tuple[Array, Array]:
        """Of the pose, in `odom`'s axes, and of the twist, in the trunk's. Both are (6, 6)."""
        rotation, jacobian = state.rotation, self._jacobian
        x, y, z = (state.velocity @ rotation).tolist()
        turning = slice(ATTITUDE, ATTITUDE + 3)
        jacobian[:3, turning] = rotation @ self._lever
        jacobian[3:6, turning] = rotation
        jacobian[6:9, VELOCITY : VELOCITY + 3] = rotation.T
        jacobian[6:9, turning] = (0, -z, y), (z, 0, -x), (-y, x, 0)
        self._errors[:SIZE, :SIZE] = of_filter
        whole = jacobian @ self._errors @ jacobian.T
        diagonal = whole.reshape(-1)[::13]
        diagonal[:3] += (DRIFT * self.travelled) ** 2 + self._settling**2
        diagonal[6:9] += (SPEED_ERROR * math.hypot(x, y, z)) ** 2
        return whole[:6, :6], whole[6:, 6:]
