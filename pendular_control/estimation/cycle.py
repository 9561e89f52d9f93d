"""One cycle of the estimator."""

from __future__ import annotations

import math

from pendular_control.core.constants import GRAVITY
from pendular_control.core.plan import Plan
from pendular_control.core.records import Record, Records, array_field
from pendular_control.core.types import Array, State
from pendular_control.estimation import (
    base_filter,
    contact,
    ground,
    height,
    kinematics,
    loads,
    sensor_watch,
)
from pendular_control.estimation.sample import Sample, ignore_wild_feet, is_usable
from pendular_control.estimation.speed_lag import learn_lag
from pendular_control.model.equations import Equations, write_equations
from pendular_control.model.payload import add_payload
from pendular_control.model.robot_model import Robot
from pendular_control.numerics.compiled import copy_into, inner, kernel
from pendular_control.numerics.rotations import (
    matrix_from_roll_pitch_yaw,
    matrix_from_xyzw,
    times_transposed,
    turn_between,
)
from pendular_control.numerics.vectors import Vec3, norm, row, store, vec

FIRST_STEP = 0.002  # s assumed before the first sample
MAX_STEP = 0.05  # s; an IMU sample says nothing about a longer gap
LONGEST_FLIGHT = 0.4  # s; with no foot down for longer, the robot is on its belly or hung up
RESTING_TIME = 0.25  # s on all four feet
RAISED = 0.64  # share of its usual height; any lower and the trunk or knees may bear weight
FALLEN = 0.5  # the cosine of the tilt from which the feet cannot be bearing the trunk
MOSTLY_CARRIED = 0.6  # share of the weight, which no error of the model explains
MAX_ATTITUDE_MISS = 0.3  # rad; no bias explains a larger gap to the IMU's own orientation
GLITCH_TIME = 0.009  # s for which such an orientation is ignored, before it is believed


class Belief(Record):
    state: State
    trunk: base_filter.Filter
    legs: kinematics.LegMotion
    contacts: contact.Contacts
    loads: loads.Loads
    ground: ground.Ground
    height: height.Height
    watch: sensor_watch.Watch
    reported: Array = array_field(3, 3)  # the trunk's attitude, by the IMU's own orientation
    dt: float
    unsupported: float  # s with no foot down
    astray: float  # s for which the IMU's orientation has contradicted the filter


class Memory(Record):
    robot: Robot
    equations: Equations
    settings: base_filter.Settings
    sample: Sample
    belief: Belief


@kernel
def has_usable_sample(memory: Records[Memory]) -> bool:
    return is_usable(memory[0].sample)


@kernel
def update(memory: Records[Memory], plan: Records[Plan]) -> bool:
    """Take in the sample, or return False if it is unusable. A zeroed belief starts afresh."""
    m = memory[0]
    state = m.belief.state
    if not is_usable(m.sample) or (state.valid and m.sample.time == state.time):
        return False
    ignore_wild_feet(m.sample)
    _predict(m)
    _correct(m, plan[0])
    return True


@inner
def _predict(m: Memory) -> None:
    """Advance the filter by the sample's IMU, and pose the legs."""
    belief, robot, sample = m.belief, m.robot, m.sample
    state, trunk = belief.state, belief.trunk
    copy_into(state.joint_position, sample.q)
    copy_into(state.joint_velocity, sample.dq)
    copy_into(state.joint_torque, sample.torque)
    gyro, force = (
        robot.imu_rotation @ vec(sample.gyro),
        robot.imu_rotation @ vec(sample.accelerometer),
    )
    if sample.has_orientation:
        reported = matrix_from_xyzw(sample.orientation_xyzw)
        copy_into(belief.reported, times_transposed(reported, robot.imu_rotation))
    if state.valid:
        belief.dt = min(sample.time - state.time, MAX_STEP)
        if sensor_watch.imu_is_stale(belief.watch):  # coast, and let the legs lead
            gyro, force = vec(trunk.gyro_bias), GRAVITY * row(trunk.rotation, 2) + trunk.accel_bias
            base_filter.doubt_velocity(trunk, belief.dt)
        base_filter.predict(trunk, gyro, force, belief.dt, m.settings)
    else:
        belief.dt = FIRST_STEP
        if not sample.has_orientation:
            roll, pitch = (
                math.atan2(force.y, force.z),
                math.atan2(-force.x, math.hypot(force.y, force.z)),
            )
            copy_into(belief.reported, matrix_from_roll_pitch_yaw(Vec3(roll, pitch, 0.0)))
        base_filter.start(trunk, belief.reported, gyro, force)
    learn_lag(belief.legs.lag, state, belief.dt)
    kinematics.measure(belief.legs, state, robot, trunk)
    if not state.valid:
        _put_on_the_ground(belief, robot)
    kinematics.place(belief.legs, state, robot, trunk)
    if not state.valid:
        copy_into(belief.loads.velocity, belief.legs.velocity)
        ground.forget(belief.ground, state)
        height.restart(belief.height, state)
    since = belief.dt * state.valid
    state.sensor_fault = sensor_watch.find_frozen(belief.watch, sample, state.contact, robot, since)
    state.time, state.valid = sample.time, True


@inner
def _put_on_the_ground(belief: Belief, robot: Robot) -> None:
    """The trunk origin goes above the state's x and y, and the lowest foot on the ground."""
    trunk, lowest = belief.trunk, math.inf
    for leg in range(4):
        lowest = min(lowest, row(trunk.rotation, 2) @ row(belief.legs.position_body, leg))
        belief.contacts.age[leg] = 1.0
    store(trunk.position, belief.state.position + trunk.rotation @ vec(robot.imu_position))
    trunk.position[2] += robot.foot_radius - lowest
    copy_into(belief.state.joint_damping, robot.damping)


@inner
def _correct(m: Memory, plan: Plan) -> None:
    """Find the contacts, correct the filter by them, and learn the ground and the load."""
    belief, state, velocity = m.belief, m.belief.state, m.belief.legs.velocity
    mass_matrix, bias = m.equations.mass_matrix, m.equations.bias
    write_equations(m.equations, state.rotation, state.joint_position, velocity)
    add_payload(mass_matrix, bias, state, state.rotation, velocity)
    state.mass = mass_matrix[0, 0]
    _feel(m, plan, mass_matrix, bias)
    jumping = plan.jumping != 0 and 0 <= state.time - plan.time <= contact.PLAN_LIFETIME
    if jumping:  # its flight may last as long as it likes
        belief.unsupported = min(belief.unsupported, belief.dt)
    held = belief.unsupported > LONGEST_FLIGHT
    jumped = m.sample.has_orientation and _follow_jump(belief)
    _observe(m, held)
    kinematics.place(belief.legs, state, m.robot, belief.trunk)
    kinematics.read_centroid(state, mass_matrix, velocity)
    if held or jumped:
        ground.forget(belief.ground, state)
    if held or jumped or jumping:
        height.restart(belief.height, state)
    if held or (state.rotation[2, 2] < FALLEN and not jumping):
        base_filter.lose_position(belief.trunk, m.robot.scale.length, belief.dt)
    if not jumping:  # blows and skids would teach it nothing true
        _learn(m)
    else:
        loads.discard_news(belief.loads)
        ground.follow_jump(belief.ground, state, belief.unsupported > 0)


@inner
def _feel(m: Memory, plan: Plan, mass_matrix: Array, bias: Array) -> None:
    """The foot forces, the contacts, and whether the feet bear the robot."""
    belief, robot, sample = m.belief, m.robot, m.sample
    state, contacts, dt = belief.state, belief.contacts, belief.dt
    force, up = vec(belief.trunk.force) - belief.trunk.accel_bias, row(state.rotation, 2)
    if sample.has_torque:
        lever = vec(robot.imu_position)
        loads.differentiate(belief.loads, belief.legs.velocity, force - GRAVITY * up, lever, dt)
        loads.filter_residual(
            belief.loads, sample.torque, robot.dry_friction, mass_matrix, bias, dt
        )
        loads.read_foot_forces(belief.loads, state, belief.legs, dt)
    contact.read_schedule(contacts, plan, state.time)
    contact.read_sensors(contacts, sample, robot.mass * GRAVITY, dt)
    contact.fuse(contacts, state, robot, sample.has_torque, dt)
    if sample.has_torque or sample.has_feet:
        loads.weigh_support(belief.loads, state, sample, force @ up, dt)
    age = contacts.age
    belief.unsupported = 0.0 if max(age[0], age[1], age[2], age[3]) > 0 else belief.unsupported + dt


@inner
def _follow_jump(belief: Belief) -> bool:
    """Take over an orientation that has jumped and stayed, as after a gap; say if it did."""
    trunk = belief.trunk
    contradicted = norm(turn_between(trunk.rotation, belief.reported)) > MAX_ATTITUDE_MISS
    belief.astray = belief.astray + belief.dt if contradicted else 0.0
    if belief.astray <= GLITCH_TIME:
        return False
    store(trunk.velocity, belief.reported @ (vec(trunk.velocity) @ trunk.rotation))
    copy_into(trunk.rotation, belief.reported)
    belief.astray = 0.0
    return True


@inner
def _observe(m: Memory, held: bool) -> None:
    belief, noise = m.belief, m.settings.leg_noise
    state, trunk = belief.state, belief.trunk
    for leg in range(4):
        if state.contact[leg] >= 0.5:
            sole = row(belief.legs.sole_velocity_body, leg)
            base_filter.observe_foot(
                trunk, sole, state.contact[leg], belief.contacts.age[leg], noise
            )
    if held:
        base_filter.observe_rest(trunk, noise)
    if m.sample.has_orientation and not belief.astray:
        base_filter.observe_attitude(trunk, belief.reported, m.settings.orientation_noise)
    base_filter.apply_error(trunk)
    store(state.gyro_bias, vec(trunk.gyro_bias))
    store(state.accel_bias, vec(trunk.accel_bias))


@inner
def _learn(m: Memory) -> None:
    """The ground, the load and the joints' damping."""
    belief, robot, settings = m.belief, m.robot, m.settings
    state, age, dt = belief.state, belief.contacts.age, belief.dt
    ground.fit_plane(belief.ground, state, age, robot.scale, dt)
    raised = state.position[2] - state.ground_point[2] > RAISED * (robot.height - robot.foot_radius)
    if settings.level_floor:
        shift = height.correction(belief.height, state, raised, robot.scale.length, dt)
        belief.trunk.position[2] += shift
        ground.lift(belief.ground, shift)
    else:
        height.restart(belief.height, state)
    if not raised:  # the height drifts while it lies, and the footprints would show that as steps
        state.ground_roughness = belief.loads.usual_reading = 0.0
    learning = m.sample.has_torque and settings.adapt
    on_its_feet = raised and belief.unsupported == 0 and state.carried < MOSTLY_CARRIED
    at_rest = min(age[0], age[1], age[2], age[3]) > RESTING_TIME
    loads.learn_loads(belief.loads, state, robot, learning and on_its_feet, at_rest)
    friction = math.inf
    if learning:
        loads.learn_damping(
            belief.loads, state.joint_damping, belief.contacts.airborne, robot.scale, dt
        )
        friction = state.ground_friction
        if raised and state.rotation[2, 2] > FALLEN:  # a fallen robot's feet slide on any ground
            velocity = vec(belief.trunk.velocity)
            friction = ground.learnt_friction(state, belief.legs, velocity, age, robot.scale, dt)
    state.ground_friction = min(friction, settings.max_friction)
