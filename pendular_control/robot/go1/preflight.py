"""The pre-flight list, which `pendular check` prints and `stand` must pass."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY, JOINT_NAMES
from pendular_control.core.types import Array
from pendular_control.model.profiles import load_model
from pendular_control.robot.go1 import remote, wire
from pendular_control.robot.go1.codec import Go1State
from pendular_control.robot.go1.health import health_of, overheated_motor
from pendular_control.robot.go1.link import Link, LinkQuality
from pendular_control.robot.guard_limits import defect_of, tilt_of, up_in_body
from pendular_control.robot.health import Health, unfit

GAP_SHARE = 0.75  # of guard.timeout; with a gap this long at rest, a longer one will come
USUAL_GAP = 0.006  # s at the 99th percentile; a wired Go1 has been reported at 2.2 ms
MAX_CORRUPT = 0.02  # share of datagrams; on a sound cable it is zero
GRAVITY_TOLERANCE = 1.5  # m/s²
MAX_DISAGREEMENT = math.radians(15)  # between the orientation and the accelerometer, at rest
MAX_TURNING = 0.5  # rad/s; a robot that sways on its rope stays below
RANGE_TOLERANCE = 0.1  # rad past a mechanical stop
MAX_IDLE_TORQUE = 3.0  # N m; a standing robot's knees hold about 6


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of the list. Only "fail" keeps the robot down."""

    name: str
    verdict: Literal["ok", "warn", "fail"]
    detail: str


def judge(name: str, fine: str, fail: str = "", warn: str = "") -> Finding:
    """The gravest of the three texts that is not empty."""
    return Finding(name, "fail" if fail else "warn" if warn else "ok", fail or warn or fine)


def inspect(
    link: Link, states: Sequence[Go1State], config: Config, now: float, any_attitude: bool = False
) -> list[Finding]:
    """Judge the link, and the latest `states` of a robot that is being sent damping."""
    if not link.is_up(now):
        return [Finding("link", "fail", explain_silence(link, now))]
    findings, last = _link(link.quality(now), config), states[-1]
    defect = next(filter(None, (defect_of(state.sensors(0.0)) for state in states)), "")
    if defect:
        if not last.fields["motors"]["position"].any():
            defect = "the state is all zeros; the firmware may be older than the protocol"
        return [*findings, Finding("state", "fail", defect)]
    battery, health = last.battery, health_of(last)
    motors_alone = Health(motor_temperature=health.motor_temperature)
    battery_alone = replace(health, motor_temperature=Health.motor_temperature)
    return [
        *findings,
        _edition(last),
        _imu(states, config, any_attitude),
        _joints(last),
        motors_idle(states, config),
        judge(
            "temperatures",
            f"hottest motor {last.motor_temperature.max()} °C",
            fail=overheated_motor(last) or unfit(motors_alone, config, JOINT_NAMES),
        ),
        judge(
            "battery",
            f"{battery.charge}%, {battery.voltage:.1f} V, {battery.temperature} °C",
            fail=unfit(battery_alone, config, JOINT_NAMES),
        ),
        _feet(states),
        _remote(last),
    ]


def explain_silence(link: Link, now: float) -> str:
    """Why a link may be down."""
    quality = link.quality(now)
    if quality.corrupt:
        return f"{link.address} sends only damaged or foreign datagrams: {link.problem}"
    if quality.out_of_order:
        return f"{link.address} answers, but its clock stands still"
    cause = f" ({link.problem})" if link.problem else ""
    return f"no state from {link.address}{cause}; check the power, the cable and the address"


def _link(quality: LinkQuality, config: Config) -> list[Finding]:
    rate = f"{quality.rate:.0f} states a second"
    gaps = f"gaps of {1e3 * quality.gap_p99:.1f} ms at p99, {1e3 * quality.gap_max:.1f} ms at worst"
    damaged = f"{quality.corrupt:.1%} of the datagrams are damaged"
    slow = quality.rate < config.go1.min_rate
    uneven = quality.gap_max > GAP_SHARE * config.guard.timeout
    return [
        judge("link", rate, fail=slow * f"{rate}, under {config.go1.min_rate:g} (go1.min_rate)"),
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


def _edition(state: Go1State) -> Finding:
    codes = int(state.fields["product"]), int(state.fields["edition"])
    other = (
        f"product {codes[0]}, edition {codes[1]}: only a Go1 EDU is known to obey these commands"
    )
    return judge("edition", "Go1 EDU", warn=(codes != (wire.GO1, wire.EDU)) * other)


def _median(rows: Sequence[Array]) -> Array:
    return np.asarray(np.median(np.array(rows, dtype=np.float64), axis=0))


def _imu(states: Sequence[Go1State], config: Config, any_attitude: bool) -> Finding:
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


def _joints(state: Go1State) -> Finding:
    # Against the stops, not the SDK's command limits: a lying robot's calves are outside those.
    robot, angle = load_model(), state.fields["motors"]["position"]
    excess = np.maximum(robot.lower - angle, angle - robot.upper)
    worst = int(excess.argmax())
    outside = (
        f"{JOINT_NAMES[worst]} reads {angle[worst]:.2f} rad, outside {robot.lower[worst]:.2f} to "
        f"{robot.upper[worst]:.2f}; switch on again with the legs folded"
    )
    return judge(
        "joints", "all within their stops", bool(excess[worst] > RANGE_TOLERANCE) * outside
    )


def motors_idle(states: Sequence[Go1State], config: Config) -> Finding:
    """Whether the motors do nothing but the damping that they are sent."""
    motors = [state.fields["motors"] for state in states]
    torque = _median([each["torque"] for each in motors]) / wire.TORQUE_STEPS
    braking = -config.control.damping * _median([each["velocity"] for each in motors])
    unasked = np.minimum(np.abs(torque), np.abs(torque - braking))
    worst = int(unasked.argmax())
    busy = (
        f"{JOINT_NAMES[worst]} holds {torque[worst]:.1f} N m: another controller is driving the "
        "motors; put the robot in low-level mode"
    )
    return judge("motors", "idle", bool(unasked[worst] > MAX_IDLE_TORQUE) * busy)


def _feet(states: Sequence[Go1State]) -> Finding:
    counts = _median([state.foot_counts for state in states])
    missing = not any(state.foot_counts.any() for state in states)
    return judge(
        "feet",
        f"{', '.join(f'{count:.0f}' for count in counts)} counts at rest",
        warn=missing * "no foot sensor reads anything; contact will come from joint torques",
    )


def _remote(state: Go1State) -> Finding:
    if state.remote.holds(remote.STOP):
        return Finding("remote", "fail", "the stop button (B) is held")
    return judge("remote", "sticks centred", (not state.remote.centred) * "a stick is off centre")
