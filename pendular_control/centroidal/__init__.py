"""The force QP of Lyu and Liu (arXiv:2605.05707), its closed forms, and the point-mass problem.

Everything is in SI units and one world frame with z up. docs/theory.md maps the paper's theorems
to these functions.
"""

from pendular_control.centroidal.cones import InfeasibleError
from pendular_control.centroidal.distribution import ForceDistribution, distribute_forces
from pendular_control.centroidal.pendulum import (
    divergent_component,
    virtual_pivot,
    zero_moment_point,
)
from pendular_control.centroidal.scaling import (
    MomentJacobian,
    even_split_hdot,
    moment_jacobian,
    scaling_constant,
    slack_hdot,
    task_prefactor,
)
from pendular_control.centroidal.trajectory import Trajectory, optimize_trajectory
from pendular_control.centroidal.two_feet import (
    CriticalAccelerations,
    critical_accelerations,
    two_foot_floor,
)

__all__ = [
    "CriticalAccelerations",
    "ForceDistribution",
    "InfeasibleError",
    "MomentJacobian",
    "Trajectory",
    "critical_accelerations",
    "distribute_forces",
    "divergent_component",
    "even_split_hdot",
    "moment_jacobian",
    "optimize_trajectory",
    "scaling_constant",
    "slack_hdot",
    "task_prefactor",
    "two_foot_floor",
    "virtual_pivot",
    "zero_moment_point",
]
