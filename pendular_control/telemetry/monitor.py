"""The quantities published under `monitor/`."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np

from pendular_control.centroidal import critical_accelerations, divergent_component, two_foot_floor
from pendular_control.centroidal.cones import friction_margin
from pendular_control.core.constants import GRAVITY, LEGS
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.types import Array, State
from pendular_control.messages.monitor import XYZ, MonitorCodec
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import roll_pitch_yaw
from pendular_control.telemetry.snapshot import Snapshot

PERIOD = 0.02  # s between measurements
_MAX_GAP = 0.2  # s; a difference over any longer is no rate
_MIN_ACCELERATION = 1e-6  # m/s²; any less has no direction


class _Sample(Snapshot):
    """Works out only what is asked for. Rates are differences from the previous sample."""

    previous: State
    dynamics: Dynamics

    def _rate(self, of: Callable[[State], Array]) -> Array:
        change, gap = of(self.state) - of(self.previous), self.state.time - self.previous.time
        return change / gap if 0 < gap <= _MAX_GAP else np.zeros_like(change)

    @cached_property
    def commanded_hdot(self) -> Array:
        return np.cross(self.contacts - self.state.com, self.forces).sum(axis=0)

    @cached_property
    def measured_hdot(self) -> Array:
        return self._rate(lambda state: state.angular_momentum)

    def hdot_per_kg(self) -> Array:
        feet, commanded = self.contacts[self.stance], np.linalg.norm(self.commanded_hdot)
        # One foot leaves no choice of Ḣ, and three or more can cancel all of it.
        floor = commanded if len(feet) == 1 else 0.0
        if len(feet) == 2:
            floor = two_foot_floor(feet, self.state.com, self.net_force)
        return np.array((commanded, np.linalg.norm(self.measured_hdot), floor)) / self.state.mass

    def acceleration_margin(self) -> Array:
        """The closed forms have one cone: about the feet's mean normal, with their least μ."""
        state, down = self.state, self.stance | (not self.stance.any())
        normal = self.cone_axes[down].sum(axis=0)
        normal /= np.linalg.norm(normal)
        acceleration = self.net_force / state.mass - (0, 0, GRAVITY)
        along = (acceleration - (acceleration @ normal) * normal) * self.loaded
        size = float(np.linalg.norm(along))
        direction = along if size > _MIN_ACCELERATION else state.rotation[:, 0]
        feet, on_two = self.contacts[self.stance], self.stance.sum() == 2
        limits = critical_accelerations(
            feet if on_two else self.contacts[:2],
            state.com,
            self.frictions[down].min(),
            direction,
            normal=normal,
        )
        # Only the last limit, which holds for any feet, has a meaning on other than two.
        return np.array(astuple(limits) if on_two else [limits.infeasible] * 3) - size

    def dcm(self) -> Array:
        state = self.state
        return divergent_component(
            state.com, state.com_velocity, normal=self.normal, ground=self.ground
        )

    @cached_property
    def torques(self) -> dict[str, Array]:
        return self.dynamics.torque_split(
            self.state,
            self._rate(lambda state: state.joint_velocity),
            self._rate(lambda state: state.velocity),
            self._rate(lambda state: state.rotation @ state.angular_velocity_body),
        )


@dataclass(frozen=True)
class Quantity:
    """One topic: the names of its numbers, their unit and their meaning."""

    labels: tuple[str, ...]  # empty for the robot's joints
    unit: str
    description: str
    compute: Callable[[_Sample], Array]


def _forces(description: str, compute: Callable[[_Sample], Array]) -> Quantity:
    labels = tuple(f"{leg}_{axis}" for leg in LEGS for axis in XYZ)
    return Quantity(labels, "N", description, lambda sample: compute(sample).ravel())


def _torque(cause: str, words: str) -> Quantity:
    description = f"The part of each joint's torque that is due to {words}."
    return Quantity((), "N m", description, lambda sample: sample.torques[cause])


QUANTITIES = {
    "monitor/hdot/commanded": Quantity(
        XYZ, "N m", "Ḣ of the commanded foot forces.", lambda s: s.commanded_hdot
    ),
    "monitor/hdot/measured": Quantity(
        XYZ, "N m", "The rate of the estimated angular momentum.", lambda s: s.measured_hdot
    ),
    "monitor/hdot_per_kg": Quantity(
        ("commanded", "measured", "floor"),
        "m²/s²",
        "‖Ḣ‖/m, and the least that any split of the commanded net force could give.",
        _Sample.hdot_per_kg,
    ),
    "monitor/acceleration_margin": Quantity(
        ("cone_binds", "floor_lost", "infeasible"),
        "m/s²",
        "Each critical acceleration less the commanded one; off two feet, all are the last.",
        _Sample.acceleration_margin,
    ),
    "monitor/friction_margin": Quantity(
        LEGS,
        "N",
        "μ f_n − ‖f_t‖ of each commanded force, in its own foot's cone.",
        lambda s: np.array(list(map(friction_margin, s.forces, s.cone_axes, s.frictions))),
    ),
    "monitor/force/planned": _forces("The planner's foot forces.", lambda s: s.planned_forces),
    "monitor/force/commanded": _forces("The whole-body QP's foot forces.", lambda s: s.forces),
    "monitor/force/measured": _forces("The estimated foot forces.", lambda s: s.state.foot_force),
    "monitor/zmp": Quantity(XYZ, "m", "Zero-moment point of the commanded forces.", Snapshot.zmp),
    "monitor/virtual_pivot": Quantity(
        XYZ, "m", "Where the commanded net force's line meets the ground.", Snapshot.virtual_pivot
    ),
    "monitor/dcm": Quantity(XYZ, "m", "Divergent component of motion.", _Sample.dcm),
    "monitor/contact": Quantity(LEGS, "", "Probability of contact.", lambda s: s.state.contact),
    "monitor/roll_pitch_yaw": Quantity(
        XYZ, "rad", "The trunk's attitude.", lambda s: np.array(roll_pitch_yaw(s.state.rotation))
    ),
    "monitor/torque/inertia": _torque("inertia", "acceleration"),
    "monitor/torque/velocity": _torque("velocity", "velocity coupling"),
    "monitor/torque/gravity": _torque("gravity", "the leg's own weight"),
    "monitor/torque/contact": _torque("contact", "the ground's force"),
}


class Monitor:
    """Call `measure` about every `PERIOD`."""

    def __init__(self, robot: RobotModel, frame: str = "odom") -> None:
        self.labels = {topic: q.labels or robot.joint_names for topic, q in QUANTITIES.items()}
        self.codecs = {topic: MonitorCodec(labels, frame) for topic, labels in self.labels.items()}
        self._robot, self._dynamics = robot, Dynamics(robot)
        self._previous: State | None = None
        self._dynamics.torque_split(State(), np.zeros(12))  # compile now, not while it walks

    def measure(
        self, state: State, plan: Plan | None, forces: Array, wanted: Collection[str] | None = None
    ) -> dict[str, Array]:
        """The values of the `wanted` topics, or of all, given the commanded `forces` (4, 3).

        One that has no meaning at this moment, such as a fallen robot's DCM, is left out.
        """
        if not state.valid:
            return {}
        sample = _Sample(self._robot, state, plan, forces)
        sample.previous, sample.dynamics = self._previous or state, self._dynamics
        self._previous = state
        values = {}
        for topic in QUANTITIES if wanted is None else wanted:
            try:
                values[topic] = QUANTITIES[topic].compute(sample)
            except InputError:
                continue
        return values
