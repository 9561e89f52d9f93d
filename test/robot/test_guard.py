import re

import numpy as np
import pytest

from pendular_control.core.types import JointCommand, Sensors
from pendular_control.model.motors import MotorCommand, as_record, from_record
from pendular_control.model.profiles import load_model
from pendular_control.robot import guard_kernels
from pendular_control.robot.guard import MAX_KD, MAX_KP, Guard
from pendular_control.robot.limits import real_config

ROBOT = load_model()
DT = 0.002
FIELDS = ("position", "velocity", "kp", "kd", "torque")


def sample(time, **changes):
    values = {
        "joint_position": ROBOT.home,
        "joint_velocity": np.zeros(12),
        "joint_torque": np.zeros(12),
        "orientation_xyzw": (0, 0, 0, 1),
        "angular_velocity": (0, 0, 0),
        "linear_acceleration": (0, 0, 9.81),
    }
    return Sensors(time=time, **values | changes)


def holding(**changes):
    values = {"position": ROBOT.home, "kp": 40.0, "kd": 1.0, "torque": 4.0} | changes
    return JointCommand(**{name: value * np.ones(12) for name, value in values.items()})


def with_joint(joint, value, others=ROBOT.home):
    result = others * np.ones(12)
    result[joint] = value
    return result


def is_damping(command):
    idle = not (command.kp.any() or command.torque.any() or command.velocity.any())
    return idle and (command.kd > 0).all() and np.isfinite(command.position).all()


def effort(command, sensors):
    spring = command.kp * (command.position - sensors.joint_position)
    return command.torque + spring + command.kd * (command.velocity - sensors.joint_velocity)


class Bench:
    """A guard with the real robot's limits."""

    def __init__(self, **overrides):
        self.guard = Guard(real_config({"guard.ramp_time": 0} | overrides))
        self.now = 0.0

    def run(self, seconds, command, **changes):
        for _ in range(round(seconds / DT)):
            self.now += DT
            if command is not None:
                self.guard.submit(command, self.now)
            self.sensors = sample(**{"time": self.now} | changes)
            output = self.guard.output(self.sensors, self.now)
        return output


def test_damps_without_a_fault_until_commanded():
    bench = Bench()
    assert is_damping(bench.guard.output(None, 0.0))
    assert is_damping(bench.run(1, None))
    assert not bench.guard.fault


def test_ignores_commands_while_disarmed():
    bench = Bench()
    bench.guard.armed = False
    assert is_damping(bench.run(0.1, holding()))


def test_passes_a_sound_command_unchanged():
    command = holding(velocity=0.5)
    output = Bench().run(0.1, command)
    for name in FIELDS:
        np.testing.assert_array_equal(getattr(output, name), getattr(command, name))


def test_a_passive_robot_may_be_carried_and_its_controller_restarted():
    bench = Bench()
    bench.run(0.1, JointCommand.damping(0, 3, ROBOT.home), orientation_xyzw=(1, 0, 0, 0))
    bench.run(1, None)
    assert not bench.guard.fault


def test_effort_ramps_from_nothing_each_time_the_motors_are_taken():
    bench, command = Bench(**{"guard.ramp_time": 0.5}), holding(position=ROBOT.home + 0.1)
    for _ in range(2):
        torques = [effort(bench.run(DT, command), bench.sensors)[1] for _ in range(260)]
        assert torques[0] < 0.1
        assert np.diff(torques).min() >= 0 and np.diff(torques).max() < 0.05
        assert torques[-1] == pytest.approx(8)
        bench.run(DT, JointCommand())


def test_any_finite_command_comes_out_within_the_limits():
    rng = np.random.default_rng(0)
    for _ in range(200):
        bench = Bench()
        values = rng.normal(size=(5, 12)) * 10.0 ** rng.integers(-1, 300, (5, 1))
        output = bench.run(DT, JointCommand(0, *values))
        assert (ROBOT.command_lower <= output.position).all()
        assert (output.position <= ROBOT.command_upper).all()
        assert (np.abs(output.velocity) <= ROBOT.speed_limit).all()
        assert output.kp.min() >= 0 and output.kp.max() <= MAX_KP
        assert output.kd.min() >= 0 and output.kd.max() <= MAX_KD
        for torque in (output.torque, effort(output, bench.sensors)):
            assert (np.abs(torque) <= 0.7 * ROBOT.torque_limit + 1e-9).all()


NAN = with_joint(4, np.nan)
CONDITIONS = {
    "controller is silent": (None, {}),
    "stale state": (holding(), {"time": 0.1}),
    "corrupt state.*joint_position": (holding(), {"joint_position": NAN}),
    "corrupt state.*angular_velocity": (holding(), {"angular_velocity": (np.inf, 0, 0)}),
    "corrupt state.*quaternion": (holding(), {"orientation_xyzw": (0, 0, 0, 0)}),
    "corrupt state.*time": (holding(), {"time": np.nan}),
    **{f"non-finite.*{name} of FL_thigh": (holding(**{name: NAN}), {}) for name in FIELDS},
    "12 numbers": (JointCommand(torque=np.ones(11)), {}),
    "joint limit: FR_calf.*far past": (holding(), {"joint_position": with_joint(2, 0.0)}),
    "fall.*60°": (holding(), {"orientation_xyzw": (0.5, 0, 0, 0.75**0.5)}),
}


@pytest.mark.parametrize("reason", CONDITIONS)
def test_each_condition_latches_within_50_ms_until_cleared(reason):
    bench = Bench()
    assert not is_damping(bench.run(0.1, holding()))
    command, changes = CONDITIONS[reason]
    assert is_damping(bench.run(0.048, command, **changes))
    assert re.search(reason, bench.guard.fault)
    assert is_damping(bench.run(0.5, holding()))
    bench.guard.clear()
    assert is_damping(bench.run(0.1, None))  # nothing from before the fault comes back
    assert not is_damping(bench.run(0.1, holding()))


FAST = np.full(12, 8.0)  # rad/s
LASTING = {  # the joint's state, what is left of 10 N m, and the seconds that are borne
    "FR_hip.*driven into": ({"joint_position": with_joint(0, ROBOT.upper[0] - 0.01)}, 2, 0.24),
    "speed limit: FR_hip": ({"joint_velocity": with_joint(0, 25, 0)}, 0, 0.05),
    "power limit": ({"joint_velocity": FAST, "joint_torque": np.full(12, 10.0)}, 0, 0.15),
}


@pytest.mark.parametrize("reason", LASTING)
def test_an_excess_is_cut_and_trips_only_if_it_lasts(reason):
    bench, command = Bench(), holding(kp=0, kd=0, torque=10)
    changes, left, borne = LASTING[reason]
    for _ in range(2):
        assert effort(bench.run(0.5, command), bench.sensors)[0] == 10
        assert effort(bench.run(borne, command, **changes), bench.sensors)[0] == pytest.approx(left)
        assert not bench.guard.fault
    assert is_damping(bench.run(0.04, command, **changes))
    assert re.search(reason, bench.guard.fault)


@pytest.mark.parametrize("strength", [1.0, 1.3, None], ids=["true", "strong", "unmeasured"])
def test_motoring_power_is_held_at_the_limit_and_braking_is_left_alone(strength):
    torque = np.r_[np.full(9, 12.0), np.full(3, -12.0)]  # 864 W of motoring
    bench, command, sent = Bench(), holding(kp=0, kd=0, torque=torque), np.zeros(12)
    for _ in range(1000):
        measured = strength and strength * sent
        sent = bench.run(DT, command, joint_velocity=FAST, joint_torque=measured).torque
    assert not bench.guard.fault
    assert (strength or 1) * sent[:9] @ FAST[:9] == pytest.approx(400, rel=0.05)
    assert (sent[9:] == -12).all()


@pytest.mark.parametrize(("torque", "seconds"), [(-12, 2.0), (8, 0.03)], ids=["braking", "a burst"])
def test_power_that_is_no_excess_passes_unchanged(torque, seconds):
    bench, command = Bench(), holding(kp=0, kd=0, torque=torque)
    output = bench.run(seconds, command, joint_velocity=FAST, joint_torque=command.torque)
    assert (output.torque == torque).all()


def test_a_fall_shows_without_an_orientation():
    bench = Bench()
    bench.run(1, holding(), orientation_xyzw=None, linear_acceleration=(3, 0, 9.81))
    assert not bench.guard.fault
    bench.run(0.3, holding(), orientation_xyzw=None, linear_acceleration=(0, 9.81, 0))
    assert bench.guard.fault.startswith("fall")


def test_short_spikes_and_single_bad_samples_do_not_trip():
    bench = Bench()
    for _ in range(20):
        bench.run(0.02, holding())
        bench.run(0.006, holding(), joint_velocity=np.full(12, 25.0))
        output = bench.run(DT, holding(), joint_position=NAN)
        assert np.isfinite(output.torque).all() and not is_damping(output)


def test_a_lying_robot_may_push_off_its_folded_knees():
    bench, folded = Bench(), np.tile((0.3, 1.3, -2.81), 4)
    output = bench.run(1, holding(position=folded, torque=0), joint_position=folded)
    assert not is_damping(output)


def test_the_first_reason_is_kept():
    guard = Guard()
    guard.trip("first")
    guard.trip("second")
    assert guard.fault == "first"


def test_the_kernels_agree_with_plain_numpy():
    rng = np.random.default_rng(1)
    limits = np.array([ROBOT.lower, ROBOT.upper, ROBOT.speed_limit, ROBOT.torque_limit])
    bounds = np.array([(*limits, 0.1, 2.0)], guard_kernels.Bounds.LAYOUT)
    for _ in range(200):
        command, low, high = rng.normal(0, 9, (5, 12)), *np.sort(rng.normal(0, 9, (2, 5, 12)), 0)
        clamped = command.copy()
        assert (
            guard_kernels.clamp(clamped.ravel(), low.ravel(), high.ravel(), np.ones(60, bool))
            == guard_kernels.DRIVING
        )
        np.testing.assert_array_equal(clamped, np.clip(command, low, high))

        joints = np.array([rng.normal(ROBOT.home, 0.5), *rng.normal(0, 12, (2, 12))])
        sensors = sample(0, joint_position=joints[0], joint_velocity=joints[1])
        share, sent, plain = rng.random(), MotorCommand.new(), command.copy()
        now = guard_kernels.Joints.new()
        now[0].position, now[0].velocity, now[0].torque = joints
        plain[1:] *= share
        plain[3] += (1 - share) * 3
        capped = np.clip(effort(JointCommand(0, *plain), sensors), -limits[3], limits[3])
        guard_kernels.moderate(
            as_record(JointCommand(0, *command)), sent, now, share, 3.0, limits[3]
        )
        np.testing.assert_allclose(asked := now["effort"][0], capped)
        np.testing.assert_allclose(effort(from_record(0, sent), sensors), capped, atol=1e-9)

        angle, speed, torque = joints
        at_stop = (angle > ROBOT.upper - 0.1) & (asked > 2) | (angle < ROBOT.lower + 0.1) & (
            asked < -2
        )
        past_stop = (angle > ROBOT.upper + 0.35) | (angle < ROBOT.lower - 0.35)
        too_fast = np.abs(speed) > limits[2]
        first = [bad.argmax() if bad.any() else -1 for bad in (past_stop, at_stop, too_fast)]
        cut = np.where(at_stop, np.clip(asked, -2, 2), asked) * ~(too_fast & (asked * speed > 0))
        motoring = np.maximum(cut * speed, 0)
        cut[motoring > 0] *= 300 / max(motoring.sum(), 300)
        expected = (*first, np.maximum(speed * torque, 0).sum())
        assert guard_kernels.relieve(sent, now, bounds, 300.0) == pytest.approx(expected)
        np.testing.assert_allclose(effort(from_record(0, sent), sensors), cut, atol=1e-9)


UPSIDE_DOWN = {"orientation_xyzw": (1, 0, 0, 0)}


def test_a_declared_tilt_holds_only_while_it_is_declared():
    bench, flipping = Bench(), holding()
    flipping.tilt = 3.2
    bench.run(0.1, flipping, **UPSIDE_DOWN)
    assert not bench.guard.fault
    bench.run(0.1, holding(), **UPSIDE_DOWN)
    assert "tilted by 180°" in bench.guard.fault and bench.guard.fallen
    bench.guard.trip("the stop button")
    assert not bench.guard.fallen


@pytest.mark.parametrize("tilt", [3.2, np.inf, np.nan])
def test_no_declaration_goes_beyond_the_owners_tilt(tilt):
    bench, flipping = Bench(**{"guard.skill_tilt": 2}), holding()
    flipping.tilt = tilt
    bench.run(0.1, flipping, **UPSIDE_DOWN)
    assert "tilted" in bench.guard.fault


@pytest.mark.parametrize(("declared", "share"), [(0.3, 0.3), (1.0, 0.7), (0.0, 0.7)])
def test_a_declared_effort_only_lowers_the_owners_cap(declared, share):
    bench, command = Bench(), holding(position=ROBOT.home + 0.7, kp=100.0)
    command.effort = declared
    bench.run(DT, command)
    sent = bench.guard.output(sample(bench.now), bench.now)
    assert effort(sent, sample(0)) == pytest.approx(share * ROBOT.torque_limit)
