"""What the simulated robot's sensors make of the truth."""

from __future__ import annotations

import math

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.settings.sim import SimSettings
from pendular_control.core.types import Array, Sensors
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.sim.body import wxyz_of
from pendular_control.robot.sim.drives import Drives

# Standard deviations at `sim.noise` = 1. They are assumptions, not measurements of a Go1.
_NOISE = np.repeat(
    # rad, rad/s, N m per joint; rad, rad/s, m/s² of the IMU; N per foot
    [0.0005, 0.1, 0.2, 0.002, 0.01, 0.1, 2.0],
    [12, 12, 12, 3, 3, 3, 4],
)
_GYRO_BIAS = 0.003  # rad/s
_ACCELEROMETER_BIAS = 0.03  # m/s²
_FAULTY_GAINS = (1.0, 0.0, 0.3, 2.5)
_WORN_GAINS, _WORN_OFFSET = (1.0, 0.8, 0.6, 1.3), 15.0  # the offset is in N, on a Go1
_GYRO_SHAKE = 0.05  # rad/s for each m/s² of `sim.imu_shake`
_FULL_SHAKE = 3.0  # rad/s of a Go1's fastest joint, up to which the vibration grows
_BATCH = 64  # samples of noise drawn at once, to spread the cost of the call
_ANGLE, _SPEED, _TORQUE = slice(0, 12), slice(12, 24), slice(24, 36)
_TILT, _GYRO, _ACCELEROMETER, _FEET = slice(36, 39), slice(39, 42), slice(42, 45), slice(45, 49)


def imu_errors(settings: SimSettings) -> Array:
    """Standard deviations of the orientation, the gyro and the accelerometer, with their biases.

    Vibration counts at its full strength, and a skewed mounting as an error of the orientation.
    """
    white = _NOISE[[_TILT.start, _GYRO.start, _ACCELEROMETER.start]]
    flaws = settings.imu_tilt / math.sqrt(2), _GYRO_SHAKE * settings.imu_shake, settings.imu_shake
    return np.hypot(settings.noise * np.hypot(white, (0.0, _GYRO_BIAS, _ACCELEROMETER_BIAS)), flaws)


class SensorModel:
    """White noise on everything, an IMU that is biased, askew and shaken, and poor foot sensors."""

    def __init__(
        self,
        data: mujoco.MjData,
        robot: RobotModel,
        settings: SimSettings,
        rng: np.random.Generator,
        imu_rng: np.random.Generator,
    ) -> None:
        self._rng, self._imu_rng, self._scale = rng, imu_rng, robot.scale
        bearing = imu_rng.uniform(0, math.tau)
        tilt = settings.imu_tilt * np.array((math.cos(bearing), math.sin(bearing), 0.0))
        self._imu = Rotation.from_rotvec(tilt).as_matrix() @ robot.imu_rotation
        self._imu_wxyz = wxyz_of(self._imu)
        # MuJoCo's accelerometer has the axes that the IMU ought to have.
        self._askew = robot.imu_rotation.T @ self._imu if settings.imu_tilt else None
        self._noise = _NOISE.copy()
        self._noise[_TORQUE] *= robot.scale.torque
        self._noise[_FEET] *= robot.scale.mass
        self._qpos, self._qvel = data.qpos[:19], data.qvel[:18]
        self._readings = data.sensordata[:7]  # a scene's own joints and sensors come after these
        self._bias = np.zeros(len(_NOISE))
        self._bias[_GYRO] = rng.normal(0, _GYRO_BIAS, 3)
        self._bias[_ACCELEROMETER] = rng.normal(0, _ACCELEROMETER_BIAS, 3)
        order = rng.permutation(4)
        self._foot_gains = {
            "faulty": np.take(_FAULTY_GAINS, order),
            "worn": np.take(_WORN_GAINS, order),
        }
        self._errors: list[Array] = []
        self.configure(settings)

    def configure(self, settings: SimSettings) -> None:
        """Take new noise and foot-sensor settings."""
        self._settings = settings
        self._gains = self._foot_gains.get(settings.foot_sensors, np.ones(4))
        worn = _WORN_OFFSET * self._scale.mass if settings.foot_sensors == "worn" else 0.0
        self._foot_offset = settings.foot_offset + worn
        self._errors.clear()

    def sample(self, time: float, drives: Drives) -> Sensors:
        """One reading of every sensor."""
        if not self._errors:
            white = self._rng.standard_normal((_BATCH, len(_NOISE))) * self._noise
            errors = (white + self._bias) * self._settings.noise
            errors[:, _FEET] += self._foot_offset
            self._errors = list(errors)
        error = self._errors.pop()
        if self._settings.imu_shake:
            self._shake(error)
        force = self._readings[:3] if self._askew is None else self._readings[:3] @ self._askew
        wxyz = np.empty(4)
        mujoco.mju_mulQuat(wxyz, self._qpos[3:7], self._imu_wxyz)
        mujoco.mju_quatIntegrate(wxyz, error[_TILT], 1.0)
        w, x, y, z = wxyz.tolist()
        has_feet = self._settings.foot_sensors != "none"
        return Sensors(
            time=time,
            joint_position=drives.angle + error[_ANGLE],
            joint_velocity=drives.speed + error[_SPEED],
            joint_torque=drives.torque + error[_TORQUE],
            orientation_xyzw=np.array((x, y, z, w)),
            angular_velocity=self._qvel[3:6].dot(self._imu) + error[_GYRO],
            linear_acceleration=force + error[_ACCELEROMETER],
            foot_force=self._gains * self._readings[3:] + error[_FEET] if has_feet else None,
        )

    def _shake(self, error: Array) -> None:
        motion = np.abs(self._qvel[6:]).max() * self._scale.time / _FULL_SHAKE
        shake = self._imu_rng.normal(0, self._settings.imu_shake * min(motion, 1.0), (2, 3))
        error[_ACCELEROMETER] += shake[0]
        error[_GYRO] += _GYRO_SHAKE * shake[1]
