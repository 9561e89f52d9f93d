"""Every codec against rclpy's own serialiser, in both directions."""

from dataclasses import dataclass, fields, replace

import numpy as np
import pytest

from pendular_control.core.constants import JOINT_NAMES, LEGS
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.records import Packed, array_field, packed
from pendular_control.core.types import JointCommand, Mode, Sensors, State
from pendular_control.messages import records
from pendular_control.messages.cdr import read_stamp, to_stamp, to_time
from pendular_control.messages.markers import encode_markers
from pendular_control.messages.monitor import XYZ, MonitorCodec
from pendular_control.messages.robot import RobotCodec, decode_odometry
from pendular_control.model.profiles import load_model
from pendular_control.telemetry.overlay import overlay

serialization = pytest.importorskip("rclpy.serialization")
geometry = pytest.importorskip("geometry_msgs.msg")
navigation = pytest.importorskip("nav_msgs.msg")
sensor = pytest.importorskip("sensor_msgs.msg")
visualization = pytest.importorskip("visualization_msgs.msg")
standard = pytest.importorskip("std_msgs.msg")
read, write = serialization.deserialize_message, serialization.serialize_message

STAMP = 1_800_000_000_123_456_789
robot = RobotCodec(load_model())


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def randomised(record):
    random = np.random.default_rng(0)
    arrays = [item for item in fields(record) if "shape" in item.metadata]
    return replace(record, **{a.name: random.normal(size=a.metadata["shape"]) for a in arrays})


def assert_same(first, second):
    for item in fields(first):
        np.testing.assert_array_equal(getattr(first, item.name), getattr(second, item.name))


@pytest.fixture
def sensors():
    normal = np.random.default_rng(1).normal
    return Sensors(
        time=to_time(STAMP),
        joint_position=normal(size=12),
        joint_velocity=normal(size=12),
        joint_torque=normal(size=12),
        orientation_xyzw=normal(size=4),
        angular_velocity=normal(size=3),
        linear_acceleration=normal(size=3),
        foot_force=normal(size=4),
    )


def as_messages(sensors):
    return (
        read(robot.encode_joint_states(STAMP, sensors), sensor.JointState),
        read(robot.encode_imu(STAMP, sensors), sensor.Imu),
        read(robot.encode_foot_forces(STAMP, sensors), sensor.JointState),
    )


def test_a_time_at_the_wall_epoch_survives_its_stamp():
    for time in 1.8e9 + 0.002 * np.arange(1000):
        assert to_time(to_stamp(time)) == time


def test_ros_reads_the_sensor_messages(sensors):
    joints, imu, feet = as_messages(sensors)
    assert (joints.header.stamp.sec, joints.header.stamp.nanosec) == divmod(STAMP, 10**9)
    assert tuple(joints.name) == JOINT_NAMES
    assert list(joints.position) == list(sensors.joint_position)
    assert list(joints.velocity) == list(sensors.joint_velocity)
    assert list(joints.effort) == list(sensors.joint_torque)
    assert [*xyz(imu.orientation), imu.orientation.w] == list(sensors.orientation_xyzw)
    assert xyz(imu.angular_velocity) == list(sensors.angular_velocity)
    assert xyz(imu.linear_acceleration) == list(sensors.linear_acceleration)
    assert (feet.name[1], feet.effort[1]) == ("FL_foot", sensors.foot_force[1])


def test_absent_sensors_stay_absent(sensors):
    bare = replace(sensors, joint_torque=None, orientation_xyzw=None, foot_force=None)
    messages = as_messages(bare)
    assert messages[1].orientation_covariance[0] == -1
    assert_same(robot.decode_sensors(*map(write, messages)), bare)


@pytest.mark.parametrize("frame", ["", "a", "trunk", "a/long/frame"])
def test_joints_are_matched_by_name_among_others(sensors, frame):
    joints, imu, feet = as_messages(sensors)
    for message in (joints, feet):
        order = np.random.default_rng(len(frame)).permutation(len(message.name))
        message.name = ["arm", *(message.name[index] for index in order)]
        for column in ("position", "velocity", "effort"):
            if values := getattr(message, column):
                setattr(message, column, [9.0, *(values[index] for index in order)])
    joints.header.frame_id = imu.header.frame_id = frame
    for _ in ("names are parsed", "names are remembered"):
        assert_same(robot.decode_sensors(write(joints), write(imu), write(feet)), sensors)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"name": ["elbow", *JOINT_NAMES[1:]]}, "FR_hip_joint is missing"),
        ({"name": [JOINT_NAMES[0], *JOINT_NAMES[:-1]]}, "FR_hip_joint is named twice"),
        ({"velocity": []}, "both position and velocity"),
        ({"effort": [1.0]}, "effort has 1 values for 12 names"),
    ],
)
def test_malformed_joint_states_are_refused(sensors, change, words):
    joints, imu, _ = as_messages(sensors)
    for name, value in change.items():
        setattr(joints, name, value)
    with pytest.raises(InputError, match=words):
        robot.decode_sensors(write(joints), write(imu))


def test_joint_commands_carry_targets_gains_and_torque():
    command = JointCommand(to_time(STAMP), *np.random.default_rng(0).normal(size=(5, 12)))
    message = read(robot.encode_joint_commands(STAMP, command), sensor.JointState)
    joint, gains = message.name.index("FL_hip_joint"), message.name.index("FL_hip_joint/gains")
    assert message.position[joint] == command.position[3]
    assert message.effort[joint] == command.torque[3]
    assert (message.position[gains], message.velocity[gains]) == (command.kp[3], command.kd[3])
    assert read_stamp(write(message)) == STAMP
    assert_same(robot.decode_joint_commands(write(message))[1], command)


def test_odometry():
    left = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
    state = State(position=(0, 1, 2), rotation=left, velocity=(7, 8, 9), angular_velocity_body=3)
    message = read(robot.encode_odometry(STAMP, state), navigation.Odometry)
    assert (message.header.frame_id, message.child_frame_id) == ("odom", "base_link")
    pose, twist = message.pose.pose, message.twist.twist
    expected = [0, 1, 2, 0, 0, 0.5**0.5, 0.5**0.5, 8, -7, 9, 3, 3, 3]
    assert [*xyz(pose.position), *xyz(pose.orientation)] == pytest.approx(expected[:6])
    assert xyz(twist.linear) + xyz(twist.angular) == expected[7:]
    stamp, *decoded = decode_odometry(write(message))
    assert stamp == STAMP and list(np.concatenate(decoded)) == pytest.approx(expected)


def test_ros_reads_the_markers(go1, resting):
    forces = resting.foot_force * [[1], [0], [0], [1]]
    shapes = {each.name: each for each in overlay(go1, resting, None, forces)}
    data = encode_markers(STAMP, "a/odom", list(shapes.values()))
    message = read(data, visualization.MarkerArray)
    assert len(write(message)) - len(data) in range(4)
    arrows, (cones, *_) = message.markers[:4], message.markers[4:]
    assert [arrow.action for arrow in arrows] == [cones.ADD] * 2 + [cones.DELETE] * 2
    assert (cones.ns, cones.type, cones.header.frame_id) == ("cones", cones.LINE_LIST, "a/odom")
    assert (cones.scale.x, cones.color.a) == pytest.approx((shapes["cones"].size, 0.8))
    assert [xyz(point) for point in cones.points] == shapes["cones"].points.reshape(-1, 3).tolist()
    assert [marker.ns for marker in message.markers[3:]] == list(shapes)


@pytest.mark.parametrize(
    ("codec", "record"),
    [
        (records.STATE_CODEC, State(valid=True, mass=12.5)),
        (records.PLAN_CODEC, Plan(moving=True)),
        (records.STATUS_CODEC, records.ControlReport(mode=Mode.MOVING, latency=0.004)),
    ],
)
def test_records_survive_ros(codec, record):
    record = replace(randomised(record), time=to_time(STAMP))
    message = read(codec.encode(STAMP, record), standard.Float64MultiArray)
    assert message.layout.dim[0].size == len(message.data)
    assert codec.stamp(write(message)) == STAMP
    assert_same(codec.decode(write(message)), record)


def test_a_record_from_another_version_is_matched_by_name():
    @packed
    @dataclass
    class Older(Packed):
        time: float = 0.0
        retired: object = array_field(2, 2)
        velocity: object = array_field(3)

    older = Older(retired=1, velocity=(5, 6, 7))
    state = records.RecordCodec(State).decode(records.RecordCodec(Older).encode(STAMP, older))
    assert_same(state, State(time=to_time(STAMP), velocity=older.velocity))


def test_a_recorded_plan_with_one_cone_gives_it_to_the_feet_that_have_none():
    @packed
    @dataclass
    class Recorded(Packed):
        time: float = 0.0
        friction: float = 0.4
        ground_axes: np.ndarray = array_field(3, 3)
        normals: np.ndarray = array_field(6, 4, 3)
        frictions: np.ndarray = array_field(6, 4)

    recorded = Recorded(ground_axes=[[0, 0.8, 0.6], [-1, 0, 0], [0, -0.6, 0.8]])
    recorded.normals[:, 0, 2], recorded.frictions[:, 0] = 1.0, 0.7
    plan = records.PLAN_CODEC.decode(records.RecordCodec(Recorded).encode(0, recorded))
    assert plan.normals[5].tolist() == [[0, 0, 1], *[[0, -0.6, 0.8]] * 3]
    assert plan.frictions[5].tolist() == [0.7, 0.4, 0.4, 0.4] and plan.heading == np.pi / 2


def test_a_foreign_array_is_refused():
    with pytest.raises(InputError, match="does not list the fields of Plan"):
        records.PLAN_CODEC.decode(write(standard.Float64MultiArray(data=[1.0, 2.0])))


def test_every_truncation_is_refused():
    for data, decode in (
        (robot.encode_joint_commands(STAMP, JointCommand()), robot.decode_joint_commands),
        (records.STATE_CODEC.encode(STAMP, State()), records.STATE_CODEC.decode),
    ):
        for length in range(len(data)):
            with pytest.raises(InputError):
                decode(data[:length])


@pytest.mark.parametrize("labels", [XYZ, LEGS, ("floor",)])
def test_monitor_values(labels):
    codec, values = MonitorCodec(labels), np.arange(1.0, len(labels) + 1)
    kind = geometry.Vector3Stamped if labels == XYZ else sensor.JointState
    message = read(codec.encode(STAMP, values), kind)
    assert codec.type.endswith(kind.__name__)
    assert list(xyz(message.vector) if labels == XYZ else message.position) == list(values)
    stamp, decoded = codec.decode(write(message))
    assert (stamp, list(decoded)) == (STAMP, list(values))
