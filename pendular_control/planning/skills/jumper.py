"""The robot as a jump sees it: a rigid body on light legs, with the limits of its joints."""

from __future__ import annotations

import math

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY
from pendular_control.core.types import Array, State
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.envelope import envelope
from pendular_control.model.poses import feet_at
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.skills.kernels import pose_legs, tumble

# How far the feet are below the hips, in leg lengths.
TUCKED, LANDING, LOWEST = 0.33, 0.73, 0.36
STOP_ROOM = 0.08  # rad that a planned joint keeps from its limits
MOST_INWARD = 0.28  # rad of a hip; any more, and a bent leg's thigh meets the trunk
FRICTION_SHARE = 0.85  # of the believed coefficient


def heading_of(rotation: Array) -> float:
    """The yaw of the trunk's y axis, which no pitch changes."""
    return math.atan2(-rotation[0, 1], rotation[1, 1])


def about_z(angle: float) -> Array:
    sin, cos = math.sin(angle), math.cos(angle)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def rotation_by(vector: Array) -> Array:
    """The matrix of a rotation vector, or of each in a stack."""
    return np.asarray(Rotation.from_rotvec(vector).as_matrix())


def turn_between(start: Array, end: Array) -> Array:
    """The rotation vector in `odom` from one attitude to another, or to each in a stack."""
    return np.asarray(Rotation.from_matrix(end @ start.T).as_rotvec())


def underside(model: RobotModel) -> Array:
    """The four lower corners of the box around the trunk's origin and its colliding shapes."""
    low, high = np.zeros((2, 3))
    for shape in (shape for shape in model.skeleton.trunk.shapes if shape.collides):
        half = shape.size / 2 if shape.kind == "box" else np.full(3, shape.size[0])
        if shape.kind in ("cylinder", "capsule"):
            half[2] = shape.size[1] / 2 + shape.size[0] * (shape.kind == "capsule")
        centre, extent = shape.pose[:3, 3], np.abs(shape.pose[:3, :3]) @ half
        low, high = np.minimum(low, centre - extent), np.maximum(high, centre + extent)
    return np.array([(x, y, low[2]) for x in (low[0], high[0]) for y in (low[1], high[1])])


class Jumper:
    """Taken from a standing robot, so it includes the load that the estimator has found.

    A jump's own frame is level, faces the heading, and has its origin between the feet's centres.
    """

    def __init__(self, config: Config, model: RobotModel, dynamics: Dynamics, state: State) -> None:
        self.model, self.config, self.mass = model, config, state.mass
        self.weight = state.mass * GRAVITY
        self.limits = limits = envelope(model, config.guard)
        self.lower, self.upper = limits.planned_lower + STOP_ROOM, limits.planned_upper - STOP_ROOM
        outward = model.legs["sign"][:, 0] * np.sign(model.home_feet[:, 1])
        inmost = model.legs["zero"][:, 0] - outward * MOST_INWARD
        self.lower[::3] = np.where(
            outward > 0, np.maximum(self.lower[::3], inmost), self.lower[::3]
        )
        self.upper[::3] = np.where(
            outward < 0, np.minimum(self.upper[::3], inmost), self.upper[::3]
        )
        self.friction = FRICTION_SHARE * state.ground_friction
        self.damping = state.joint_damping.reshape(4, 3)

        origin, axes = state.foot_position.mean(axis=0), about_z(heading_of(state.rotation))
        self.feet = (state.foot_position - origin) @ axes
        self.com = (state.com - origin) @ axes
        self.normal = state.ground_normal @ axes
        self.trunk_height = float(state.position[2] - origin[2])
        self.standing = (
            config.gait.body_height - model.foot_radius + self.com[2] - self.trunk_height
        )

        def posed(angles: Array) -> tuple[Array, Array]:
            pose = np.r_[np.zeros(6), 1.0, angles]
            return dynamics.centroidal(pose, np.zeros(18))[1::3]

        self.inertia = state.rotation.T @ state.inertia @ state.rotation
        self._dynamics = dynamics
        self._load = load = self.inertia - posed(state.joint_position)[1]
        (tucked_com, tucked), (long_com, long) = (
            posed(self.angles(self.hanging(drop))) for drop in (TUCKED, LANDING)
        )
        self.tucked_inertia, self.landing_inertia = tucked + load, long + load
        # The centre of mass moves in the trunk by this share of the feet's mean displacement.
        self.drag = (tucked_com - long_com)[2] / ((LANDING - TUCKED) * model.leg_length)
        self.drag *= model.mass / state.mass
        centre = feet_at(model.legs, state.joint_position).mean(axis=0)
        self._offset = (state.com - state.position) @ state.rotation - self.drag * centre
        # Swinging the legs sideways rolls the trunk the other way, by this share of their angle.
        hips = np.zeros(18)
        hips[6::3] = model.legs["sign"][:, 0]
        swinging = dynamics.centroidal(np.r_[np.zeros(6), 1.0, model.home], hips)[3][0]
        self.recoil = float(swinging / self.inertia[0, 0])

    def gains(self, gains: tuple[float, float]) -> tuple[float, float]:
        """A Go1's gains, in 1/s² and 1/s, for this robot."""
        return gains[0] / self.model.scale.time**2, gains[1] / self.model.scale.time

    def hanging(self, drop: float) -> Array:
        """The feet in the trunk, `drop` leg lengths under the hips."""
        feet = self.model.home_feet.copy()
        feet[:, 2] = self.model.legs["hip"][:, 2] - drop * self.model.leg_length
        return feet

    def com_in_trunk(self, centre: Array) -> Array:
        """Given the centre of the feet in the trunk."""
        return np.asarray(self._offset + self.drag * centre)

    def com_height(self, drop: float) -> float:
        """Above feet that are `drop` leg lengths under the hips."""
        centre = self.hanging(drop).mean(axis=0)
        return float((self.com_in_trunk(centre) - centre)[2])

    def in_trunk(self, from_com: Array) -> Array:
        """The feet (..., 4, 3) from the trunk's origin, given them from the centre of mass."""
        centre = (from_com.mean(axis=-2, keepdims=True) + self._offset) / (1 - self.drag)
        return np.asarray(from_com + self.com_in_trunk(centre))

    def angles(self, feet: Array) -> Array:
        """The allowed angles (..., 12) that best put the feet (..., 4, 3) there in the trunk."""
        stack = np.ascontiguousarray(feet.reshape(-1, 4, 3))
        angles = pose_legs(self.model.record, stack, self.lower, self.upper)[0]
        return angles.reshape(*feet.shape[:-2], 12)

    def coast(self, state: State, path: Array, steps: Array) -> Array:
        """The trunk's attitudes in free flight, as the joints follow `path` (N, K + 1, 12)."""
        shape = len(path), len(steps)
        poses, moves = np.zeros((math.prod(shape), 19)), np.zeros((math.prod(shape), 18))
        poses[:, 6], poses[:, 7:] = 1.0, (path[:, 1:] + path[:, :-1]).reshape(-1, 12) / 2
        moves[:, 6:] = np.diff(path, axis=1).reshape(-1, 12)
        *_, swung, inertia = zip(*map(self._dynamics.centroidal, poses, moves), strict=True)
        return tumble(
            np.tile(state.rotation, (len(path), 1, 1)),
            np.tile(state.angular_momentum, (*shape, 1)),
            np.tile(steps, (len(path), 1)),
            np.reshape(inertia, (*shape, 3, 3)) + self._load,
            np.reshape(swung, (*shape, 3)),
        )[0]
