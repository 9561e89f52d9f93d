"""The protocols through which a user's classes come in. The built-in parts use the same.

A class that is named in the settings is made once, as `Class(config, model)`. If it has a method
`configure(config)`, that is called when a setting changes.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

from pendular_control.core.plan import Plan
from pendular_control.core.reference import Body, JointMotion, Reference, Solution
from pendular_control.core.types import Array, Command, JointCommand, Sensors, State


class Patches(NamedTuple):
    """Where K feet may stand."""

    centre: Array  # (K, 3) on the ground, as near to the wanted point as is safe
    normal: Array  # (K, 3)
    room: Array  # (K, 2, 2) m of least and most shift from there, forward and left
    seen: Array  # (K,) 1 where this is known, and 0 where it is only a guess


class Terrain(Protocol):
    """The ground, in `odom`."""

    def height(self, state: State, points: Array) -> Array:
        """The ground's z under each of `points` (K, 3)."""

    def patches(self, state: State, points: Array, heading: float) -> Patches:
        """Safe ground near each of `points` (K, 3). "Forward" is at the yaw `heading`."""


class Situation(NamedTuple):
    """All that a behaviour may go by."""

    state: State
    command: Command
    body: Body
    terrain: Terrain
    plan: Plan | None  # the last one
    latency: float  # s from the state to the moment when the answer takes effect
    dt: float  # s since the last call
    may_step: bool  # false while the robot is still being brought onto its feet


class Behaviour(Protocol):
    """Says what should happen."""

    tilt: float  # rad that the trunk may lean while this runs; zero leaves it to the settings

    def reset(self, state: State) -> None:
        """Begin from this state."""

    def update(self, now: Situation) -> Reference | JointMotion | Plan:
        """What is wanted from now on. A `Plan` is followed as it is."""

    def is_over(self, state: State) -> bool:
        """Whether it has done its work."""


class ForcePlanner(Protocol):
    """Finds the forces for a reference."""

    def plan(self, body: Body, reference: Reference) -> Solution | None:
        """None if it has failed."""


class Prediction(NamedTuple):
    """What a choice of forces and footholds would lead to, over a reference's N intervals."""

    forces: Array  # (N, 4, 3)
    footholds: Array  # (4, SPELLS, 3)
    com: Array  # (N + 1, 3), as are the next three
    velocity: Array
    roll_pitch_yaw: Array
    momentum: Array
    hdot: Array  # (N, 3)


class CostTerm(Protocol):
    """A term of the MPC's cost, in plain NumPy."""

    def residuals(self, prediction: Prediction, reference: Reference) -> Array:
        """Numbers whose squares are added to the cost. One counts as much as a newton does."""


class Backend(Protocol):
    """A robot, real or simulated. A real one may also have `health()`, which gives a `Health`."""

    def sense(self) -> Sensors | None:
        """The next sample, for which a real robot waits up to a few milliseconds; else None."""

    def step(self, command: JointCommand) -> None:
        """Send a command to the motors. A simulator then runs for one period."""

    def close(self) -> None:
        """Leave the robot safe."""


class Policy(Protocol):
    """Any controller. It gets the command within the limits of `command.`."""

    def step(self, sensors: Sensors, command: Command) -> JointCommand:
        """Answer one sample."""
