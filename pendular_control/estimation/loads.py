"""What the joint torques reveal: foot forces, joint damping, the payload and a steady pull.

The torque that the model cannot explain is friction plus the ground's force on the foot. In swing
there is no such force, so the damping can be fitted. The force on the trunk that the feet do not
explain is the payload's weight and, where it is level, a pull.
"""

from __future__ import annotations

from pendular_control.core.constants import GRAVITY
from pendular_control.core.records import Record, array_field
from pendular_control.core.types import Array, State
from pendular_control.estimation.kinematics import LegMotion
from pendular_control.estimation.sample import Sample
from pendular_control.model.friction import friction_torque
from pendular_control.model.robot_model import Ratios, Robot
from pendular_control.numerics.compiled import inner
from pendular_control.numerics.vectors import (
    ZERO,
    Vec3,
    clamp,
    cross,
    row,
    solve_transposed,
    store,
    vec,
    within,
)

FORCE_FILTER_TIME = 0.006  # s: tames differentiated joint speeds, yet sees a touchdown promptly
DAMPING_MEMORY = 0.7  # s of swing over which damping is fitted
DAMPING_PRIOR = 1.0  # rad²/s, which keeps a joint that barely moves from fitting its sensor's noise
DAMPING_OUTLIER = 3.0  # N m; a larger miss is more likely a stumble, and counts for less
MAX_DAMPING = 3.0  # N m s/rad
PAYLOAD_TIME = 0.3  # s in which the mass is learnt
MOMENT_TIME = 0.5  # s in which its offset is learnt
# The largest unexplained mass (kg) and moments (kg m) that are believed. On the move, a larger one
# is more likely a knee on a step or a shove.
RESTING_NEWS, MOVING_NEWS = (8.0, 0.4, 0.4), (0.6, 0.05, 0.08)
PAYLOAD_RANGE = (-0.15, 1.0)  # in robot masses
MAX_SHIFT = 0.08  # m by which the payload may move the robot's centre of mass
NEWS_PERIOD = 0.02  # s over which the news is averaged before it is limited
PULL_TIME = 0.5  # s in which a pull is learnt
PULL_NEWS = 0.15  # weights by which a force may differ from the pull so far; more is a shove
MAX_PULL = 0.5  # weights
USUAL_TIME = 3.0  # s in which the foot sensors' usual sum is learnt
SUPPORT_TIME = 0.06  # s, smoothing of the share of the weight that the feet do not bear


class Loads(Record):
    velocity: Array = array_field(18)  # generalised, as is the next
    acceleration: Array = array_field(18)
    residual: Array = array_field(18)  # generalised force that the model does not explain, filtered
    speed: Array = array_field(12)  # joint speeds through the same filter
    motion: Array = array_field(3)  # remembered ∫ speed² dt of hips, thighs and calves
    impulse: Array = array_field(3)  # unexplained on the trunk over `elapsed`, in `odom`
    angular_impulse: Array = array_field(3)  # the same about its origin, in its own axes
    elapsed: float
    usual_reading: float  # of the four foot sensors together


@inner
def differentiate(loads: Loads, velocity: Array, at_imu: Vec3, lever: Vec3, dt: float) -> None:
    """Find v̇. The trunk's linear part comes from the acceleration of the IMU, at `lever`."""
    acceleration, rate = loads.acceleration, vec(velocity, 3)
    for i in range(18):
        acceleration[i] = (velocity[i] - loads.velocity[i]) / dt
        loads.velocity[i] = velocity[i]
    swinging = cross(vec(acceleration, 3), lever) + cross(rate, cross(rate, lever))
    store(acceleration, at_imu - swinging - cross(rate, vec(velocity, 0)))


@inner
def filter_residual(
    loads: Loads, torque: Array, dry_friction: Array, mass_matrix: Array, bias: Array, dt: float
) -> None:
    """Low-pass τ − M v̇ − h."""
    blend = dt / (FORCE_FILTER_TIME + dt)
    for i in range(18):
        raw = -bias[i]
        for j in range(18):
            raw -= mass_matrix[i, j] * loads.acceleration[j]
        if i >= 6:
            raw += torque[i - 6] - friction_torque(loads.velocity[i], 0.0, dry_friction[i - 6])
            loads.speed[i - 6] += blend * (loads.velocity[i] - loads.speed[i - 6])
        loads.residual[i] += blend * (raw - loads.residual[i])


@inner
def read_foot_forces(loads: Loads, state: State, legs: LegMotion, dt: float) -> None:
    """Set the foot forces, and add what they leave unexplained on the trunk to the impulse."""
    force, moment = vec(loads.residual, 0), vec(loads.residual, 3)
    for leg in range(4):
        viscous = vec(state.joint_damping, 3 * leg) * vec(loads.speed, 3 * leg)
        on_foot = solve_transposed(
            legs.jacobian_body[leg], viscous - vec(loads.residual, 6 + 3 * leg)
        )
        if not on_foot @ on_foot < 1e8:  # a straight leg bears any force with no torque
            on_foot = ZERO
        store(state.foot_force[leg], state.rotation @ on_foot)
        force += on_foot
        moment += cross(row(legs.position_body, leg), on_foot)
    store(loads.impulse, loads.impulse + dt * (state.rotation @ force))
    store(loads.angular_impulse, loads.angular_impulse + dt * moment)
    loads.elapsed += dt


@inner
def weigh_support(loads: Loads, state: State, sample: Sample, upwards: float, dt: float) -> None:
    """The accelerometer feels all that holds the robot `upwards`, and the feet only their own part.

    Foot sensors have no true zero, so without torques they are compared with their usual sum.
    """
    weight, borne = state.mass * GRAVITY, 0.0
    for leg in range(4):
        borne += max(state.foot_force[leg, 2], 0.0) if sample.has_torque else sample.foot_force[leg]
    if not sample.has_torque:
        usual = loads.usual_reading if loads.usual_reading else borne
        loads.usual_reading = usual + (borne - usual) * dt / USUAL_TIME * (state.carried < 0.5)
        borne += weight - usual
    share = clamp(upwards / GRAVITY - borne / weight, -1.0, 2.0)
    state.carried += (share - state.carried) * dt / (SUPPORT_TIME + dt)


@inner
def learn_damping(loads: Loads, damping: Array, airborne: Array, scale: Ratios, dt: float) -> None:
    """Recursive least squares, one coefficient for each of hip, thigh and calf."""
    outlier, most = DAMPING_OUTLIER * scale.torque, MAX_DAMPING * scale.torque * scale.time
    for j in range(12):
        if airborne[j // 3]:
            kind, speed = j % 3, loads.speed[j]
            miss = loads.residual[6 + j] - damping[kind] * speed
            loads.motion[kind] += dt * (speed**2 - loads.motion[kind] / DAMPING_MEMORY)
            gain = dt * speed / (loads.motion[kind] + DAMPING_PRIOR)
            damping[kind] = clamp(damping[kind] + gain * clamp(miss, -outlier, outlier), 0.0, most)
    for j in range(3, 12):
        damping[j] = damping[j % 3]


@inner
def discard_news(loads: Loads) -> None:
    """Start the unexplained impulse afresh."""
    store(loads.impulse, ZERO)
    store(loads.angular_impulse, ZERO)
    loads.elapsed = 0.0


@inner
def learn_loads(loads: Loads, state: State, robot: Robot, on_its_feet: bool, at_rest: bool) -> None:
    """Integrate the unexplained impulse into payload and pull, if only the feet bear the robot."""
    if loads.elapsed < NEWS_PERIOD:
        return
    dt, scale, weight = loads.elapsed, robot.scale, robot.mass * GRAVITY
    force, moment = vec(loads.impulse) / dt, vec(loads.angular_impulse) / (dt * GRAVITY)
    discard_news(loads)
    for axis in range(2):
        news = (-force[axis] if on_its_feet else 0.0) - state.pull[axis]
        pull = state.pull[axis] + within(news, PULL_NEWS * weight) * dt / PULL_TIME
        state.pull[axis] = within(pull, MAX_PULL * weight)
    if not on_its_feet:
        return
    most = RESTING_NEWS if at_rest else MOVING_NEWS
    payload = state.payload + within(force.z / GRAVITY, most[0] * scale.mass) * dt / PAYLOAD_TIME
    state.payload = clamp(payload, PAYLOAD_RANGE[0] * robot.mass, PAYLOAD_RANGE[1] * robot.mass)
    first, limit = (
        state.payload_moment_body,
        MAX_SHIFT * scale.length * (robot.mass + state.payload),
    )
    first[0] = within(first[0] - within(moment.y, most[2] * scale.torque) * dt / MOMENT_TIME, limit)
    first[1] = within(first[1] + within(moment.x, most[1] * scale.torque) * dt / MOMENT_TIME, limit)
    first[2] = max(state.payload, 0.0) * robot.payload_height
