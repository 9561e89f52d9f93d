"""What a jump must keep to: the cones, the legs' reach, the motors, and a landing that holds."""

from __future__ import annotations

import math
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array
from pendular_control.model.poses import feet_at
from pendular_control.planning.skills.jumper import LOWEST, Jumper, underside
from pendular_control.planning.skills.kernels import load_joints, pose_legs

# Lengths and times are a Go1's.
CLEARANCE = 0.12  # m that the trunk rises at least, and a fifth of it above higher ground
HIP_CLEARANCE, KNEE_CLEARANCE, TRUNK_CLEARANCE = 0.085, 0.012, 0.015  # m above the feet's centres
LANDING_TILT = 0.03  # rad
LANDING_LOAD = 0.7  # share of the knees' torque that is planned to stop the fall
LANDING_TURN = 6.5  # rad/s of yaw that the feet can stop
SIDE_SPEED = 0.5  # of the forward speed at which a landing holds, since the stance is narrow
# The plan takes the robot as rigid, which holds less the more its trunk leans. One that leans as it
# turns also tumbles. So the lean is at most LEAN, and at most 1 / (TUMBLING + the yaw).
LEAN, TUMBLING = 0.4, 1.43  # rad
FADE = 0.25  # share of the speed range over which a motor's torque falls to nothing
SPEED_SHARE = 0.96  # of a motor's rated speed
# A turn comes from differences between the feet's forces, which saturate before their sum does. So
# a plan gives up these shares of its effort and its friction, in proportion up to a turn of LARGE.
RESERVE, LARGE = (0.2, 0.12), 2.5  # the second in rad


class Course(NamedTuple):
    """The push-off at its knots and midway between them, and what follows, in the jump's frame."""

    times: Array
    forces: Array
    com: Array
    velocity: Array
    momentum: Array
    hdot: Array
    attitude: Array
    flight: Array  # s
    landing: Array  # where the centre of the feet lands
    angles: Array  # roll, pitch and yaw by then, whole turns included
    falling: Array  # m/s at touchdown
    rise: Array  # m of the trunk at the apex


class JumpLimits:
    """`loaded` and `planted` say, for each knot and leg, whether it pushes and whether it is down.

    `touchdown` is the height of the centre of mass over the feet as they land, and `turn` is the
    roll, pitch and yaw that are asked for.
    """

    def __init__(
        self,
        jumper: Jumper,
        loaded: NDArray[np.bool_],
        planted: NDArray[np.bool_],
        touchdown: float,
        turn: Array,
    ) -> None:
        self._jumper, self._loaded, self._planted, self._turn = jumper, loaded, planted, turn
        self._shares = 1 - np.multiply(RESERVE, min(float(np.linalg.norm(turn)) / LARGE, 1.0))
        model, self._underside = jumper.model, underside(jumper.model)
        # A knee's limits count as lengths of its leg, which stay smooth where no angle reaches.
        spans = [feet_at(model.legs, q) - model.legs["hip"] for q in (jumper.lower, jumper.upper)]
        self._reach = np.sort(np.linalg.norm(spans, axis=2), axis=0) / model.leg_length
        knees = jumper.limits.torque[2::3].sum() / model.knee_lever
        stroke = touchdown - jumper.com_height(LOWEST)
        braking = max(LANDING_LOAD * knees / jumper.mass - GRAVITY, 0.1)
        self._hardest = math.sqrt(2 * stroke * braking)  # m/s

    def excess(self, course: Course) -> Array:
        """A row for each of a stack of courses. All is at most zero within the limits."""
        parts = chain.from_iterable(self._by_name(course).values())
        return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)

    def tightest(self, course: Course, prices: Array) -> str:
        """Names the limits that cost most, given a multiplier for each column of `excess`."""
        sizes = {
            name: sum(p[0].size for p in parts) for name, parts in self._by_name(course).items()
        }
        costs = np.bincount(np.repeat(np.arange(len(sizes)), list(sizes.values())), prices)
        first, second = np.argsort(-costs)[:2]
        names = list(sizes)
        if costs[first] <= 0:  # then only the bounds of the unknowns hold it back
            return "the largest force on a foot (planner.max_force)"
        return names[first] + (f" and {names[second]}" if 2 * costs[second] > costs[first] else "")

    def _by_name(self, course: Course) -> dict[str, list[Array]]:
        return self._of_the_legs(course) | self._of_the_landing(course)

    def _of_the_legs(self, course: Course) -> dict[str, list[Array]]:
        """Cones, reach, clearance, torque, speed and power, at the knots."""
        jumper, model, limits = self._jumper, self._jumper.model, self._jumper.limits
        size, loaded, planted = model.scale.length, self._loaded, self._planted
        forces, com, velocity, momentum, attitude = (
            each[:, ::2]
            for each in (
                course.forces,
                course.com,
                course.velocity,
                course.momentum,
                course.attitude,
            )
        )
        from_com = (jumper.feet - com[:, :, None]) @ attitude
        feet = jumper.in_trunk(from_com)
        spin = momentum[:, :, None] @ attitude @ np.linalg.inv(jumper.inertia)
        motion = -(velocity[:, :, None] @ attitude) / (1 - jumper.drag) - np.cross(spin, from_com)
        # With limits this wide, the angles go on smoothly past the real ones.
        wide = np.resize((2.0, 3.0, 0.3), 12)
        rows = [each.reshape(-1, 4, 3) for each in (feet, forces @ attitude, motion)]
        angles, knees = pose_legs(model.record, rows[0], jumper.lower - wide, jumper.upper + wide)
        torque, speed = load_joints(model.record, angles, rows[1], rows[2])
        angles, knees, torque, speed = (
            each.reshape(feet.shape) for each in (angles, knees, torque, speed)
        )
        torque += jumper.damping * speed

        lower, upper, rated, top, allowed, fastest = (
            each.reshape(4, 3)
            for each in (
                *(jumper.lower, jumper.upper, model.torque_limit, model.speed_limit),
                *(limits.torque, limits.planned_speed),
            )
        )
        shares, pressing = self._shares, forces @ jumper.normal
        effort = shares[0] * jumper.config.skills.effort
        shear = (forces - pressing[..., None] * jumper.normal)[..., :2] @ [[1, 1], [1, -1]]
        grip = shares[1] * jumper.friction * pressing[..., None]
        fading = FADE * torque / (effort * rated) + speed / (SPEED_SHARE * top)
        up = attitude[:, :, 2, :, None]
        hips = model.legs["hip"] + model.legs["offset"] - feet
        length = np.linalg.norm(model.legs["hip"] - feet, axis=-1) / model.leg_length
        power = (np.hypot(torque * speed, 0.01 * limits.power) * loaded[..., None]).sum(axis=(2, 3))
        corners = self._underside - feet.mean(axis=2, keepdims=True)
        guard = jumper.config.guard
        return {
            "the ground's friction": [
                ((shear - grip) / jumper.weight)[:, loaded],
                ((-shear - grip) / jumper.weight)[:, loaded],
            ],
            "the motors' torque" + " (guard.torque_fraction)" * (guard.torque_fraction < 1): [
                (np.abs(torque) / allowed - effort)[:, loaded]
            ],
            "the motors' speed" + " (guard.speed_fraction)" * (guard.speed_fraction < 1): [
                (np.abs(fading) - 1)[:, planted],
                (np.abs(speed) / fastest - 1)[:, planted],
            ],
            "the legs' reach": [
                np.maximum(lower - angles, angles - upper)[:, planted, :2],
                4 * np.maximum(self._reach[0] - length, length - self._reach[1])[:, planted],
                5 * (0.2 - hips[..., 2] / model.leg_length)[:, planted],
                10 * (HIP_CLEARANCE - (hips @ up)[..., 0] / size)[:, planted],
                10 * (KNEE_CLEARANCE - ((knees - feet) @ up)[..., 0] / size)[:, planted],
            ],
            "the trunk's clearance": [10 * (TRUNK_CLEARANCE - (corners @ up)[..., 0] / size)],
            "the allowed power (guard.max_power)": [power / limits.power - 1],
        }

    def _of_the_landing(self, course: Course) -> dict[str, list[Array]]:
        jumper, scale = self._jumper, self._jumper.model.scale
        tilt = course.angles[:, :2] - self._turn[:2]
        # The feet's friction has the time of the fall's braking, and a little more, to stop it.
        grip = 0.75 * jumper.friction * (course.falling + 0.2 * scale.time * GRAVITY)
        speed = course.velocity[:, -1, :2]
        sin, cos = np.sin(course.angles[:, 2]), np.cos(course.angles[:, 2])
        along, across = cos * speed[:, 0] + sin * speed[:, 1], cos * speed[:, 1] - sin * speed[:, 0]
        step = course.landing[:, 2] / scale.length
        spin = course.momentum[:, -1, 2] / jumper.landing_inertia[2, 2]
        sliding = np.linalg.norm(
            (along, across / SIDE_SPEED, 1.5 * spin * jumper.model.half_length), axis=0
        )
        # The 0.02 keeps the lean smooth where the trunk is level. A flip has to lean.
        lean = np.hypot(np.linalg.norm(course.attitude[:, ::2, 2, :2], axis=-1), 0.02)
        lean *= max(1 / LEAN, TUMBLING + abs(self._turn[2])) * (self._turn[1] == 0)
        return {
            "the need to land level": [tilt - LANDING_TILT, -tilt - LANDING_TILT, 0.7 * (lean - 1)],
            "the fall that the legs can stop": [course.falling / self._hardest - 1],
            "the speed that the feet can stop": [
                (sliding - grip) / scale.speed,
                np.abs(spin) * scale.time / LANDING_TURN - 1,
            ],
            "the height that the feet need to clear the ground": [
                0.8 - course.falling / scale.speed,
                5 * (np.maximum(step + CLEARANCE / 5, CLEARANCE) - course.rise / scale.length),
            ],
        }
