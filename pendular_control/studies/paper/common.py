"""The stances, sweeps and fits that several of the paper's tests share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from pendular_control.centroidal import (
    ForceDistribution,
    InfeasibleError,
    distribute_forces,
    slack_hdot,
)
from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY, LEGS
from pendular_control.core.types import Array
from pendular_control.model.profiles import load_model
from pendular_control.model.robot_model import RobotModel
from pendular_control.studies.paper.findings import Row
from pendular_control.studies.workers import run_locally

MU = 0.6  # the paper's friction coefficient
SWAY = 2.0  # m/s² sideways, our choice wherever the paper's excitation is unknown
ALPHAS = np.logspace(0, 6, 19)
FIT_FROM = 1e3  # α at which α σ² is some 60 γ for the Go1's weakest axis, so the law has set in
SLOPE_TOLERANCE = 0.05
STIFF = 1e9  # an α that stands for infinity
DIAGONAL = ("FR", "RL")
Result = TypeVar("Result")

ALPHA_LABEL = r"weight $\alpha$ (1/m²)"
HDOT_LABEL = r"$\Vert\dot{H}\Vert / m$ (m²/s²)"


@dataclass(frozen=True, eq=False)
class Stance:
    """A robot on level ground at z = 0."""

    feet: Array
    com: Array
    mass: float

    @property
    def diagonal(self) -> Stance:
        """The same on the two feet of a trot."""
        return replace(self, feet=self.feet[[LEGS.index(leg) for leg in DIAGONAL]])

    def force(self, forward: float = 0.0, sideways: float = 0.0) -> Array:
        """The net contact force for these accelerations."""
        return self.mass * np.array([forward, sideways, GRAVITY])

    def solve(self, force: Array, alpha: float, **options: Any) -> ForceDistribution:
        """The force QP with exact cones, γ = 1 unless given."""
        return distribute_forces(self.feet, self.com, force, alpha, mu=MU, **options)

    def per_kg(self, hdot: Array | float) -> float:
        """‖Ḣ‖/m."""
        return float(np.linalg.norm(hdot)) / self.mass

    def sweep_row(self, force: Array, alpha: float) -> Row:
        """The QP's optimum beside the slack-cone closed form."""
        result = self.solve(force, alpha)
        return {
            "alpha": alpha,
            "hdot_per_kg": self.per_kg(result.hdot),
            "closed_form_per_kg": self.per_kg(slack_hdot(self.feet, self.com, force, alpha)),
            **contact_columns(result),
        }

    def inputs(self) -> dict[str, Any]:
        """The stance, for `results.json`."""
        return {"feet_m": self.feet, "com_m": self.com, "mass_kg": self.mass, "mu": MU}


def on_a_go1(robot: RobotModel, value: float) -> float | None:
    """A value that the paper prints for its Go1, and that says nothing of another robot."""
    return value if robot is load_model() else None


def nominal_stance(robot: RobotModel) -> Stance:
    """The paper's geometry: the home pose, with the mass at hip height above the feet's centres."""
    feet = (robot.home_feet - robot.home_feet.mean(axis=0)) * (1, 1, 0)
    return Stance(feet, np.array([0.0, 0.0, robot.drop]), robot.mass)


@cache
def simulated_stance(robot: RobotModel) -> Stance:
    """The points of contact and the true centre of mass of the robot standing in MuJoCo."""
    from pendular_control.robot.sim.simulator import Simulator  # the other tests need no MuJoCo

    simulator = Simulator(model=robot)
    truth = simulator.truth()
    contacts = truth.foot_position - (0.0, 0.0, simulator.description.foot_radius)
    centre = contacts.mean(axis=0)
    return Stance(contacts - centre, truth.com - centre, simulator.mass)


def contact_columns(result: ForceDistribution) -> Row:
    """Each foot's friction margin, and the active set."""
    return margin_columns(result.friction_margin, result.active)


def margin_columns(margins: Array, active: np.ndarray) -> Row:
    """The same from the arrays, for four feet or the diagonal pair."""
    legs = LEGS if len(margins) == len(LEGS) else DIAGONAL
    columns = {f"margin_{leg}_N": margin for leg, margin in zip(legs, margins, strict=True)}
    return {**columns, "active_cones": " ".join(np.array(legs)[active])}


def least_margin(rows: Sequence[Row]) -> float:
    """The smallest friction margin in a table, in N."""
    return min(value for row in rows for key, value in row.items() if key.startswith("margin_"))


def column(rows: Sequence[Row], name: str) -> Array:
    """One column of a table."""
    return np.array([row[name] for row in rows], dtype=float)


def fitted_slope(values: Array) -> float:
    """The least-squares slope of log `values` against log `ALPHAS`, from `FIT_FROM` up."""
    fitted = ALPHAS >= FIT_FROM * (1 - 1e-9)
    return float(np.polyfit(np.log(ALPHAS[fitted]), np.log(values[fitted]), 1)[0])


def threshold(passed: Callable[[float], object], low: float, high: float) -> float:
    """The value between `low` and `high` at which `passed` turns true, by bisection."""
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (low, middle) if passed(middle) else (middle, high)
    return (low + high) / 2


def friction_limit(stance: Stance) -> float:
    """The forward acceleration at which the force QP starts to refuse."""

    def refused(forward: float) -> bool:
        try:
            stance.solve(stance.force(forward), 1.0)
        except InfeasibleError:
            return True
        return False

    return threshold(refused, 0, 2 * GRAVITY)


def run_all(
    trial: Callable[[Config], Result],
    configs: Sequence[Config],
    workers: int,
    advance: Callable[[], object],
) -> list[Result]:
    """Closed-loop trials in worker processes. `advance` is called as each ends."""
    done = {}
    with closing(run_locally(trial, configs, workers)) as outcomes:
        for index, outcome in outcomes:
            if isinstance(outcome, BaseException):
                raise outcome
            done[index] = outcome
            advance()
    return [done[index] for index in sorted(done)]
