"""The four topics that are the whole robot interface, and odometry."""

from __future__ import annotations

import numpy as np

from pendular_control.core.constants import LEGS
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, JointCommand, Sensors, State
from pendular_control.messages.cdr import (
    DOUBLE,
    STAMP_END,
    Reader,
    Writer,
    doubles,
    pack_stamp,
    read_stamp,
    to_time,
)
from pendular_control.messages.frames import Frames
from pendular_control.messages.joint_state import JointStateCodec
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import xyzw_from_matrix
from pendular_control.robot.simulation import Truth

FOOT_NAMES = tuple(f"{leg}_foot" for leg in LEGS)

_UNKNOWN_3X3 = doubles(np.zeros(9))  # ROS reads a covariance of zeros as unknown
_UNKNOWN_6X6 = np.zeros((6, 6))
_LEAST_ERROR = 1e-6  # so that a noiseless sensor does not read as unknown
_ABSENT = -1.0  # as a covariance's first element: the sensor does not measure this
_NO_ORIENTATION = doubles([0, 0, 0, 1, _ABSENT] + [0] * 8)
_NO_EFFORT = doubles(np.zeros(12))
_IMU_DOUBLES = 37  # orientation, gyro and accelerometer, each with its covariance


class RobotCodec:
    """Joints and frames have the names that the robot's URDF gives them."""

    def __init__(self, robot: RobotModel, prefix: str = "") -> None:
        names, frames = robot.joint_names, Frames(robot, prefix)
        self.joints, self.feet = JointStateCodec(names), JointStateCodec(FOOT_NAMES)
        self._commands = JointStateCodec((*names, *(f"{joint}/gains" for joint in names)))
        self._imu_head = Writer().string(frames.imu).align(8).data
        self._odom_head = Writer().string(frames.odom).string(frames.base).align(8).data
        self._imu_covariances = [_UNKNOWN_3X3] * 3

    def set_imu_errors(self, orientation: float, gyro: float, accelerometer: float) -> None:
        """Give `imu/data` covariances, from the standard deviations of one sample."""
        sigmas = np.maximum((orientation, gyro, accelerometer), _LEAST_ERROR)
        self._imu_covariances = [doubles(sigma**2 * np.eye(3)) for sigma in sigmas]

    def encode_joint_states(self, stamp: int, sensors: Sensors) -> bytes:
        """`joint_states`."""
        return self.joints.encode(
            stamp, sensors.joint_position, sensors.joint_velocity, sensors.joint_torque
        )

    def encode_imu(self, stamp: int, sensors: Sensors) -> bytes:
        """`imu/data`."""
        orientation = sensors.orientation_xyzw
        of_orientation, of_gyro, of_accelerometer = self._imu_covariances
        return b"".join(
            (
                pack_stamp(stamp),
                self._imu_head,
                _NO_ORIENTATION if orientation is None else doubles(orientation) + of_orientation,
                doubles(sensors.angular_velocity),
                of_gyro,
                doubles(sensors.linear_acceleration),
                of_accelerometer,
            )
        )

    def encode_foot_forces(self, stamp: int, sensors: Sensors) -> bytes:
        """`foot_forces`, in `effort`, which is empty for a robot without foot sensors."""
        return self.feet.encode(stamp, effort=sensors.foot_force)

    def decode_sensors(self, joint_states: bytes, imu: bytes, feet: bytes | None = None) -> Sensors:
        """One sample from its three messages, at the time of `joint_states`."""
        stamp, position, velocity, torque = self.joints.decode(joint_states)
        if position is None or velocity is None:
            raise InputError("joint_states needs both position and velocity")
        orientation, gyro, accelerometer = self.decode_imu(imu)
        return Sensors(
            time=to_time(stamp),
            joint_position=position,
            joint_velocity=velocity,
            joint_torque=torque,
            orientation_xyzw=orientation,
            angular_velocity=gyro,
            linear_acceleration=accelerometer,
            foot_force=None if feet is None else self.feet.decode(feet)[3],
        )

    def decode_imu(self, imu: bytes) -> tuple[Array | None, Array, Array]:
        """The xyzw orientation, if there is one, the angular velocity and the acceleration."""
        start = STAMP_END + len(self._imu_head)
        if len(imu) == start + 8 * _IMU_DOUBLES and imu.startswith(self._imu_head, STAMP_END):
            values = np.frombuffer(imu, DOUBLE, _IMU_DOUBLES, start)
        else:
            reader = Reader(imu)
            reader.string()
            values = reader.doubles(_IMU_DOUBLES)
        return None if values.item(4) == _ABSENT else values[:4], values[13:16], values[25:28]

    def encode_joint_commands(self, stamp: int, command: JointCommand) -> bytes:
        """`joint_commands`. An entry `<joint>/gains` has kp as position and kd as velocity."""
        return self._commands.join(
            stamp,
            doubles(command.position) + doubles(command.kp),
            doubles(command.velocity) + doubles(command.kd),
            doubles(command.torque) + _NO_EFFORT,
        )

    def decode_joint_commands(self, data: bytes) -> tuple[int, JointCommand]:
        """The arguments of `encode_joint_commands`."""
        stamp, position, velocity, effort = self._commands.decode(data)
        if position is None or velocity is None or effort is None:
            raise InputError("joint_commands needs position, velocity and effort")
        return stamp, JointCommand(
            time=to_time(stamp),
            position=position[:12],
            velocity=velocity[:12],
            kp=position[12:],
            kd=velocity[12:],
            torque=effort[:12],
        )

    def encode_odometry(
        self,
        stamp: int,
        body: State | Truth,
        pose_covariance: Array = _UNKNOWN_6X6,
        twist_covariance: Array = _UNKNOWN_6X6,
    ) -> bytes:
        """`odom` or `ground_truth/odom`: the pose in `odom`, and the twist in the trunk's frame."""
        return b"".join(
            (
                pack_stamp(stamp),
                self._odom_head,
                doubles(body.position),
                doubles(xyzw_from_matrix(body.rotation)),
                doubles(pose_covariance),
                doubles(body.velocity.dot(body.rotation)),
                doubles(body.angular_velocity_body),
                doubles(twist_covariance),
            )
        )


def decode_odometry(data: bytes) -> tuple[int, Array, Array, Array, Array]:
    """The stamp, position, xyzw orientation, and the linear and angular twist."""
    stamp = read_stamp(data)
    reader = Reader(data)
    reader.string()
    reader.string()
    values = reader.doubles(49).copy()
    return stamp, values[:3], values[3:7], values[43:46], values[46:]
