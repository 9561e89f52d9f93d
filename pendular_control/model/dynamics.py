"""Rigid-body dynamics of the floating robot, by Pinocchio.

A configuration is the trunk's position and xyzw quaternion, then the twelve joint angles. A
velocity is the trunk's linear and angular velocity, both in the trunk frame, then the joint speeds.
"""

from __future__ import annotations

from typing import Any

import numpy as np
import pinocchio as pin

from pendular_control.core.constants import JOINT_NAMES
from pendular_control.core.rotations import xyzw_from_matrix
from pendular_control.core.types import Array, State
from pendular_control.model.description import Description
from pendular_control.model.legs import foot_position, leg_angles, leg_geometry

TRUNK = 1  # Pinocchio's index of the floating joint


def _build_model(description: Description) -> Any:
    # The URDF parser sorts the legs by name; rebuilding in our order saves permuting every tick.
    parsed = pin.buildModelFromXML(description.urdf, pin.JointModelFreeFlyer())
    model = pin.Model()
    for name in (parsed.names[TRUNK], *JOINT_NAMES):
        old = parsed.getJointId(name)
        parent = model.getJointId(parsed.names[parsed.parents[old]])
        new = model.addJoint(parent, parsed.joints[old], parsed.jointPlacements[old], name)
        model.appendBodyToJoint(new, parsed.inertias[old], pin.SE3.Identity())
    model.armature = np.r_[np.zeros(6), np.full(12, description.armature)]
    return model


class Dynamics:
    """The Pinocchio model. Returned arrays are its workspace: valid until the next call."""

    def __init__(self, description: Description) -> None:
        self.model = _build_model(description)
        self.data = self.model.createData()
        self._geometry = leg_geometry(description)
        self._mass_matrix, self._bias = self.data.M.T, self.data.nle  # views of the workspace

    def equations_of_motion(self, configuration: Array, velocity: Array) -> tuple[Array, Array]:
        """M and h of M v̇ + h = Sᵀ τ + Σ Jᵀ f."""
        pin.crba(self.model, self.data, configuration)
        pin.nonLinearEffects(self.model, self.data, configuration, velocity)
        return self._mass_matrix, self._bias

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
        q = np.r_[state.position, xyzw_from_matrix(state.rotation), state.joint_position]
        # Uniform motion takes no torque, so the trunk's linear velocity is left out.
        v = np.r_[np.zeros(3), state.angular_velocity_body, state.joint_velocity]
        a, rest = np.r_[np.zeros(6), joint_acceleration], np.zeros(18)
        if base_linear_acceleration is not None:
            a[:3] = to_body @ base_linear_acceleration
        if base_angular_acceleration is not None:
            a[3:6] = to_body @ base_angular_acceleration
        gravity = self.inverse_dynamics(q, rest, rest)[6:].copy()
        contact, jacobian = np.empty((4, 3)), np.empty((3, 3))
        for leg in range(4):
            foot_position(self._geometry[leg], leg_angles(state.joint_position, leg), jacobian)
            contact[leg] = -jacobian.T @ to_body @ state.foot_force[leg]
        return {
            "inertia": self.inverse_dynamics(q, rest, a)[6:] - gravity,
            "velocity": self.inverse_dynamics(q, v, rest)[6:] - gravity,
            "gravity": gravity,
            "contact": contact.ravel(),
        }
