"""The four topics that are the whole robot interface, and odometry."""

from __future__ import annotations

import numpy as np

from pendular_control.core.constants import JOINT_NAMES, LEGS
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, JointCommand, Sensors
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
from pendular_control.messages.joint_state import JointStateCodec
from pendular_control.messages.topics import BASE_FRAME, IMU_FRAME, ODOM_FRAME

FOOT_NAMES = tuple(f"{leg}_foot" for leg in LEGS)
GAIN_NAMES = tuple(f"{joint}/gains" for joint in JOINT_NAMES)

_JOINTS = JointStateCodec(JOINT_NAMES)
_FEET = JointStateCodec(FOOT_NAMES)
_COMMANDS = JointStateCodec(JOINT_NAMES + GAIN_NAMES)
_IMU_HEAD = Writer().string(IMU_FRAME).align(8).data
_IMU_START = STAMP_END + len(_IMU_HEAD)
_ODOM_HEAD = Writer().string(ODOM_FRAME).string(BASE_FRAME).align(8).data
_UNKNOWN_3X3 = doubles(np.zeros(9))  # ROS reads a covariance of zeros as unknown
_UNKNOWN_6X6 = doubles(np.zeros(36))
_ABSENT = -1.0  # as a covariance's first element: the sensor does not measure this
_NO_ORIENTATION = doubles([0, 0, 0, 1, _ABSENT] + [0] * 8)
_NO_EFFORT = doubles(np.zeros(len(GAIN_NAMES)))
_IMU_DOUBLES = 37  # orientation, gyro and accelerometer, each with its covariance


def encode_joint_states(stamp: int, sensors: Sensors) -> bytes:
    """`joint_states`."""
    return _JOINTS.encode(
        stamp, sensors.joint_position, sensors.joint_velocity, sensors.joint_torque
    )


def encode_imu(stamp: int, sensors: Sensors) -> bytes:
    """`imu/data`."""
    orientation = sensors.orientation_xyzw
    return b"".join(
        (
            pack_stamp(stamp),
            _IMU_HEAD,
            _NO_ORIENTATION if orientation is None else doubles(orientation) + _UNKNOWN_3X3,
            doubles(sensors.angular_velocity),
            _UNKNOWN_3X3,
            doubles(sensors.linear_acceleration),
            _UNKNOWN_3X3,
        )
    )


def encode_foot_forces(stamp: int, sensors: Sensors) -> bytes:
    """`foot_forces`, in `effort`, which is empty for a robot without foot sensors."""
    return _FEET.encode(stamp, effort=sensors.foot_force)


def decode_sensors(joint_states: bytes, imu: bytes, foot_forces: bytes | None = None) -> Sensors:
    """One sample from its three messages, at the time of `joint_states`."""
    stamp, position, velocity, torque = _JOINTS.decode(joint_states)
    if position is None or velocity is None:
        raise InputError("joint_states needs both position and velocity")
    if len(imu) == _IMU_START + 8 * _IMU_DOUBLES and imu.startswith(_IMU_HEAD, STAMP_END):
        values = np.frombuffer(imu, DOUBLE, _IMU_DOUBLES, _IMU_START)
    else:
        reader = Reader(imu)
        reader.string()
        values = reader.doubles(_IMU_DOUBLES)
    return Sensors(
        time=to_time(stamp),
        joint_position=position,
        joint_velocity=velocity,
        joint_torque=torque,
        orientation_xyzw=None if values.item(4) == _ABSENT else values[:4],
        angular_velocity=values[13:16],
        linear_acceleration=values[25:28],
        foot_force=None if foot_forces is None else _FEET.decode(foot_forces)[3],
    )


def encode_joint_commands(stamp: int, command: JointCommand) -> bytes:
    """`joint_commands`. An entry `<joint>/gains` has kp as its position and kd as its velocity."""
    return _COMMANDS.join(
        stamp,
        doubles(command.position) + doubles(command.kp),
        doubles(command.velocity) + doubles(command.kd),
        doubles(command.torque) + _NO_EFFORT,
    )


def decode_joint_commands(data: bytes) -> JointCommand:
    """The inverse of `encode_joint_commands`."""
    stamp, position, velocity, effort = _COMMANDS.decode(data)
    if position is None or velocity is None or effort is None:
        raise InputError("joint_commands needs position, velocity and effort")
    joints = len(JOINT_NAMES)
    return JointCommand(
        time=to_time(stamp),
        position=position[:joints],
        velocity=velocity[:joints],
        kp=position[joints:],
        kd=velocity[joints:],
        torque=effort[:joints],
    )


def encode_odometry(
    stamp: int,
    position: Array,
    orientation_xyzw: Array,
    velocity_body: Array,
    angular_velocity_body: Array,
) -> bytes:
    """`odom` or `ground_truth/odom`: the pose in `odom` and the twist in `base_link`."""
    return b"".join(
        (
            pack_stamp(stamp),
            _ODOM_HEAD,
            doubles(position),
            doubles(orientation_xyzw),
            _UNKNOWN_6X6,
            doubles(velocity_body),
            doubles(angular_velocity_body),
            _UNKNOWN_6X6,
        )
    )


def decode_odometry(data: bytes) -> tuple[int, Array, Array, Array, Array]:
    """The arguments of `encode_odometry`."""
    stamp = read_stamp(data)
    reader = Reader(data)
    reader.string()
    reader.string()
    values = reader.doubles(49).copy()
    return stamp, values[:3], values[3:7], values[43:46], values[46:]
