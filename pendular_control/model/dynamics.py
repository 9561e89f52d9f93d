"""Rigid-body dynamics of the floating robot, by Pinocchio. Kernels use `equations` instead.

A configuration is the trunk's position and xyzw quaternion, then the twelve joint angles. A
velocity is the trunk's linear and angular velocity, both in the trunk frame, then the joint speeds.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import numpy as np
import pinocchio as pin

from pendular_control.core.errors import InputError
from pendular_control.core.records import Records
from pendular_control.core.types import Array, State
from pendular_control.model.legs import LegGeometry, pose_leg, write_jacobian
from pendular_control.model.robot_model import RobotModel
from pendular_control.model.skeleton import Part
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.rotations import xyzw_from_matrix
from pendular_control.numerics.vectors import row, store, vec

OLDEST_PINOCCHIO = (3, 3, 1)  # that was tested; before 3 it drops the rotors' inertia in silence
_ALIGNED = {(1, 0, 0): pin.JointModelRX, (0, 1, 0): pin.JointModelRY}  # these are quicker


def _require_recent_pinocchio() -> None:
    """pip's floor is not enough, since a sourced ROS 2 puts its own copy first."""
    if tuple(map(int, re.findall(r"\d+", pin.__version__)[:3])) < OLDEST_PINOCCHIO:
        oldest = ".".join(map(str, OLDEST_PINOCCHIO))
        raise InputError(
            f"Pinocchio {pin.__version__} in {Path(pin.__file__).parent} is too old: run "
            f'pip install "pin>={oldest}", and keep any older copy out of PYTHONPATH'
        )


def _build_model(robot: RobotModel) -> Any:
    """Each joint's frame has the trunk's axes while every angle is zero."""
    model = pin.Model()

    def add(parent: int, joint: Any, name: str, part: Part, origin: Array, above: Array) -> int:
        index = model.addJoint(parent, joint, pin.SE3(np.eye(3), origin - above), name)
        inertia = pin.Inertia(part.mass, part.com - origin, part.inertia)
        model.appendBodyToJoint(index, inertia, pin.SE3.Identity())
        return int(index)

    centre = np.zeros(3)
    trunk = add(0, pin.JointModelFreeFlyer(), "root_joint", robot.skeleton.trunk, centre, centre)
    for leg in robot.skeleton.legs:
        parent, above = trunk, centre
        for index, part in enumerate(leg.parts):
            aligned = _ALIGNED.get(tuple(leg.axis(index).round(9)))
            joint = aligned() if aligned else pin.JointModelRevoluteUnaligned(leg.axis(index))
            parent = add(parent, joint, leg.joints[index].name, part, part.origin, above)
            above = part.origin
    model.armature = np.r_[np.zeros(6), robot.armature]
    return model


@kernel
def _contact_torques(
    legs: Records[LegGeometry], state: Records[State], jacobian: Array, torques: Array
) -> None:
    now = state[0]
    for leg in range(4):
        write_jacobian(legs[leg], pose_leg(legs[leg], vec(now.joint_position, 3 * leg)), jacobian)
        store(torques[leg], -1.0 * (row(now.foot_force, leg) @ now.rotation @ jacobian))


class Dynamics:
    """The Pinocchio model. Returned arrays are its workspace: valid until the next call."""

    def __init__(self, robot: RobotModel) -> None:
        _require_recent_pinocchio()
        self.model = _build_model(robot)
        self.data = self.model.createData()
        self._legs = robot.legs

    def inverse_dynamics(self, configuration: Array, velocity: Array, acceleration: Array) -> Array:
        """M v̇ + h."""
        return pin.rnea(self.model, self.data, configuration, velocity, acceleration)

    def centroidal(
        self, configuration: Array, velocity: Array
    ) -> tuple[float, Array, Array, Array, Array]:
        """Mass, and new arrays of the centre of mass, its velocity, H and the locked inertia."""
        data = self.data
        pin.ccrba(self.model, data, configuration, velocity)
        locked, momentum = data.Ig, data.hg.vector
        mass = locked.mass
        inertia = np.ascontiguousarray(locked.inertia)
        return mass, data.com[0].copy(), momentum[:3] / mass, momentum[3:].copy(), inertia

    def torque_split(
        self,
        state: State,
        joint_acceleration: Array,
        base_linear_acceleration: Array | None = None,
        base_angular_acceleration: Array | None = None,
    ) -> dict[str, Array]:
        """Each joint's torque by cause; the four parts add up to it, joint friction aside.

        The trunk's accelerations are in `odom`, and zero if not given.
        """
        to_body = state.rotation.T
        q = np.concatenate((state.position, xyzw_from_matrix(state.rotation), state.joint_position))
        v, a, rest = np.zeros((3, 18))
        # Uniform motion takes no torque, so the trunk's linear velocity is left out.
        v[3:6], v[6:], a[6:] = state.angular_velocity_body, state.joint_velocity, joint_acceleration
        if base_linear_acceleration is not None:
            a[:3] = to_body @ base_linear_acceleration
        if base_angular_acceleration is not None:
            a[3:6] = to_body @ base_angular_acceleration
        gravity = self.inverse_dynamics(q, rest, rest)[6:].copy()
        contact = np.empty((4, 3))
        _contact_torques(self._legs, state.record, np.empty((3, 3)), contact)
        return {
            "inertia": self.inverse_dynamics(q, rest, a)[6:] - gravity,
            "velocity": self.inverse_dynamics(q, v, rest)[6:] - gravity,
            "gravity": gravity,
            "contact": contact.ravel(),
        }
