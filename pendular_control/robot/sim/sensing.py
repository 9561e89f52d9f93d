"""What the simulated robot's sensors make of the truth."""

from __future__ import annotations

import mujoco
import numpy as np

from pendular_control.core.settings.sim import SimSettings
from pendular_control.core.types import Array, Sensors
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.sim.body import wxyz_of

# Standard deviations at `sim.noise` = 1. They are assumptions, not measurements of a Go1.
_NOISE = np.repeat(
    # rad, rad/s, N m per joint; rad, rad/s, m/s² of the IMU; N per foot
    [0.0005, 0.1, 0.2, 0.002, 0.01, 0.1, 2.0],
    [12, 12, 12, 3, 3, 3, 4],
)
_GYRO_BIAS = 0.003  # rad/s
_ACCELEROMETER_BIAS = 0.03  # m/s²
_FAULTY_GAINS = (1.0, 0.0, 0.3, 2.5)
_BATCH = 64  # samples of noise drawn at once, to spread the cost of the call
_ANGLE, _SPEED, _TORQUE = slice(0, 12), slice(12, 24), slice(24, 36)
_TILT, _GYRO, _ACCELEROMETER, _FEET = slice(36, 39), slice(39, 42), slice(42, 45), slice(45, 49)


def imu_errors(settings: SimSettings) -> Array:
    """Standard deviations of the orientation, the gyro and the accelerometer, with their biases."""
    white = _NOISE[[_TILT.start, _GYRO.start, _ACCELEROMETER.start]]
    return settings.noise * np.hypot(white, (0.0, _GYRO_BIAS, _ACCELEROMETER_BIAS))


class SensorModel:
    """White noise on everything, a constant bias on the IMU, and unreliable foot sensors."""

    def __init__(
        self,
        data: mujoco.MjData,
        robot: RobotModel,
        settings: SimSettings,
        rng: np.random.Generator,
    ) -> None:
        self._rng = rng
        self._imu, self._imu_wxyz = robot.imu_rotation.copy(), wxyz_of(robot.imu_rotation)
        self._noise = _NOISE.copy()
        self._noise[_TORQUE] *= robot.scale.torque
        self._noise[_FEET] *= robot.scale.mass
        self._qpos, self._qvel = data.qpos[:19], data.qvel[:18]
        self._readings = data.sensordata[:7]  # a scene's own joints and sensors come after these
        self._bias = np.zeros(len(_NOISE))
        self._bias[_GYRO] = rng.normal(0, _GYRO_BIAS, 3)
        self._bias[_ACCELEROMETER] = rng.normal(0, _ACCELEROMETER_BIAS, 3)
        self._faulty_gains = rng.permutation(_FAULTY_GAINS)
        self._errors: list[Array] = []
        self.configure(settings)

    def configure(self, settings: SimSettings) -> None:
        """Take new noise and foot-sensor settings."""
        self._settings = settings
        self._gains = self._faulty_gains if settings.foot_sensors == "faulty" else np.ones(4)
        self._errors.clear()

    def sample(self, time: float, torque: Array) -> Sensors:
        """One reading of every sensor."""
        if not self._errors:
            white = self._rng.standard_normal((_BATCH, len(_NOISE))) * self._noise
            errors = (white + self._bias) * self._settings.noise
            errors[:, _FEET] += self._settings.foot_offset
            self._errors = list(errors)
        error = self._errors.pop()
        wxyz = np.empty(4)
        mujoco.mju_mulQuat(wxyz, self._qpos[3:7], self._imu_wxyz)
        mujoco.mju_quatIntegrate(wxyz, error[_TILT], 1.0)
        w, x, y, z = wxyz.tolist()
        has_feet = self._settings.foot_sensors != "none"
        return Sensors(
            time=time,
            joint_position=self._qpos[7:] + error[_ANGLE],
            joint_velocity=self._qvel[6:] + error[_SPEED],
            joint_torque=torque + error[_TORQUE],
            orientation_xyzw=np.array((x, y, z, w)),
            angular_velocity=self._qvel[3:6].dot(self._imu) + error[_GYRO],
            linear_acceleration=self._readings[:3] + error[_ACCELEROMETER],
            foot_force=self._gains * self._readings[3:] + error[_FEET] if has_feet else None,
        )
