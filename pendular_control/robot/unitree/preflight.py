"""The pre-flight list, which `pendular check` prints and `stand` must pass."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY, JOINT_NAMES
from pendular_control.core.types import Array
from pendular_control.model.profiles import model_of
from pendular_control.robot.guard_limits import defect_of, tilt_of, up_in_body
from pendular_control.robot.health import Health, unfit
from pendular_control.robot.unitree import remote
from pendular_control.robot.unitree.finding import Finding, judge
from pendular_control.robot.unitree.link import Link, LinkQuality
from pendular_control.robot.unitree.state import RobotState

GAP_SHARE = 0.75  # of guard.timeout; with a gap this long at rest, a longer one will come
USUAL_GAP = 0.006  # s at the 99th percentile; a wired Go1 has been reported at 2.2 ms
MAX_CORRUPT = 0.02  # share of datagrams; on a sound cable it is zero
GRAVITY_TOLERANCE = 1.5  # m/s²
MAX_DISAGREEMENT = math.radians(15)  # between the orientation and the accelerometer, at rest
MAX_TURNING = 0.5  # rad/s; a robot that sways on its rope stays below
MAX_PACE = 1.5  # of the robot's clock against ours, or the reverse; a wrong unit gives 2 or more
MAX_IDLE_TORQUE = 3.0  # N m; a standing robot's knees hold about 6


def inspect(
    link: Link, states: Sequence[RobotState], config: Config, now: float, any_attitude: bool = False
) -> list[Finding]:
    """Judge the link, and the latest `states` of a robot that is sent damping, or nothing."""
    if not link.is_up(now):
        return [Finding("link", "fail", link.explain_silence(now))]
    last = states[-1]
    findings = [*_link(link.quality(now), config), _clock(link.pace(now), config)]
    defect = next(filter(None, (defect_of(state.sensors(0.0)) for state in states)), "")
    if defect:
        if not last.fields["motors"]["position"].any():
            defect = "the state is all zeros; the firmware may be older than the protocol"
        return [*findings, Finding("state", "fail", defect)]
    battery, health = last.battery, last.health
    motors_alone = Health(motor_temperature=health.motor_temperature)
    battery_alone = replace(health, motor_temperature=Health.motor_temperature)
    return [
        *findings,
        *link.findings(last),
        _imu(states, config, any_attitude),
        _joints(last, config),
        motors_idle(link, states, config),
        judge(
            "temperatures",
            f"hottest motor {last.motor_temperature.max()} °C",
            fail=last.overheated_motor or unfit(motors_alone, config, JOINT_NAMES),
        ),
        judge(
            "battery",
            f"{battery.charge:g}%, {battery.voltage:.1f} V, {battery.temperature:g} °C",
            fail=unfit(battery_alone, config, JOINT_NAMES),
            warn=math.isnan(battery.charge) * "the robot does not report it, so nothing watches it",
        ),
        _feet(states, used=link.foot_counts_per_newton > 0),
        _remote(last),
    ]


def _link(quality: LinkQuality, config: Config) -> list[Finding]:
    rate = f"{quality.rate:.0f} states a second"
    gaps = f"gaps of {1e3 * quality.gap_p99:.1f} ms at p99, {1e3 * quality.gap_max:.1f} ms at worst"
    damaged = f"{quality.corrupt:.1%} of the datagrams are damaged"
    least = config.hardware.min_rate
    slow = f"{rate}, under {least:g} ({config.hardware_section}.min_rate)"
    uneven = quality.gap_max > GAP_SHARE * config.guard.timeout
    return [
        judge("link", rate, fail=(quality.rate < least) * slow),
        judge(
            "jitter",
            gaps,
            fail=uneven * f"{gaps}; the guard trips at {1e3 * config.guard.timeout:g} ms",
            warn=(quality.gap_p99 > USUAL_GAP) * f"{gaps}; use a cable and an idle computer",
        ),
        judge(
            "CRC",
            "no damaged datagram",
            fail=(quality.corrupt > MAX_CORRUPT) * f"{damaged}; check the cable",
            warn=(quality.corrupt > 0) * damaged,
        ),
    ]


def _clock(pace: float, config: Config) -> Finding:
    """In lockstep there is no least rate, and the robot's time is its own."""
    text = f"the robot's time runs at {pace:.2f} of this computer's"
    wrong = config.hardware.min_rate > 0 and (pace > MAX_PACE or pace < 1 / MAX_PACE)
    why = "its tick does not count milliseconds, or it is a simulator that lags"
    return judge("clock", text, wrong * f"{text}: {why}")


def _median(rows: Sequence[Array]) -> Array:
    return np.asarray(np.median(np.array(rows, dtype=np.float64), axis=0))


def _imu(states: Sequence[RobotState], config: Config, any_attitude: bool) -> Finding:
    gravity = _median([state.fields["accelerometer"] for state in states])
    turning = math.hypot(*_median([np.abs(state.fields["gyroscope"]) for state in states]))
    size, tilt = math.hypot(*gravity), tilt_of(gravity)
    up = np.array(up_in_body(np.roll(states[-1].fields["orientation_wxyz"], -1)))
    disagreement = math.atan2(math.hypot(*np.cross(up, gravity)), up @ gravity)
    fail = ""
    if abs(size - GRAVITY) > GRAVITY_TOLERANCE:
        hint = "it seems to count in g" if abs(size - 1) < 0.2 else "motion, or wrong units"
        fail = f"the accelerometer reads {size:.2f}, not {GRAVITY} m/s²: {hint}"
    elif tilt > 0.75 * math.pi and not any_attitude:
        fail = "the robot, or its IMU, is upside down"
    elif tilt > config.guard.max_tilt and not any_attitude:
        fail = f"the trunk is tilted by {math.degrees(tilt):.0f}° (guard.max_tilt)"
    elif disagreement > MAX_DISAGREEMENT:
        fail = f"orientation and accelerometer disagree by {math.degrees(disagreement):.0f}°"
    elif turning > MAX_TURNING:
        fail = f"the gyroscope reads {turning:.1f} rad/s: the robot moves, or these are degrees"
    return judge("IMU", f"{size:.2f} m/s², tilted by {math.degrees(tilt):.0f}°", fail)


def _joints(state: RobotState, config: Config) -> Finding:
    # Against the stops, not the SDK's command limits: a lying robot's calves are outside those.
    robot, angle = model_of(config), state.fields["motors"]["position"]
    excess = np.maximum(robot.lower - angle, angle - robot.upper)
    worst = int(excess.argmax())
    outside = (
        f"{JOINT_NAMES[worst]} reads {angle[worst]:.2f} rad, outside {robot.lower[worst]:.2f} to "
        f"{robot.upper[worst]:.2f}; switch on again with the legs folded"
    )
    return judge(
        "joints", "all within their stops", bool(excess[worst] > state.range_tolerance) * outside
    )


def motors_idle(link: Link, states: Sequence[RobotState], config: Config) -> Finding:
    """Whether the motors do nothing but the damping that they are sent."""
    motors = [state.fields["motors"] for state in states]
    torque = _median([each["torque"] for each in motors]) / states[0].torque_steps
    braking = -config.control.damping * _median([each["velocity"] for each in motors])
    unasked = np.minimum(np.abs(torque), np.abs(torque - braking))
    worst = int(unasked.argmax())
    busy = (
        f"{JOINT_NAMES[worst]} holds {torque[worst]:.1f} N m: another controller is driving the "
        f"motors; {link.handover}"
    )
    return judge("motors", "idle", bool(unasked[worst] > MAX_IDLE_TORQUE) * busy)


def _feet(states: Sequence[RobotState], used: bool) -> Finding:
    counts = _median([state.foot_counts for state in states])
    missing = not any(state.foot_counts.any() for state in states)
    return judge(
        "feet",
        f"{', '.join(f'{count:.0f}' for count in counts)} counts at rest" + ", unused" * (not used),
        warn=(used and missing)
        * "no foot sensor reads anything; contact will come from joint torques",
    )


def _remote(state: RobotState) -> Finding:
    if state.remote.holds(remote.STOP):
        return Finding("remote", "fail", "the stop button (B) is held")
    return judge("remote", "sticks centred", (not state.remote.centred) * "a stick is off centre")
