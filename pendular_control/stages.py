"""The one place where the stages are built, for `Controller`, the nodes and a replay."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import Any

from pendular_control.core.config import Config
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel

# By name, so that a node imports and compiles only the stage that it runs.
STAGES = {
    "estimator": "pendular_control.estimation.estimator:StateEstimator",
    "planner": "pendular_control.planning.planner:Planner",
    "whole_body": "pendular_control.control.whole_body:WholeBodyController",
}
_POLICY_PLANNER = "pendular_control.learning.planner:PolicyPlanner"


def build_stage(name: str, config: Config, model: RobotModel | None = None, **options: Any) -> Any:
    """One of `STAGES`, compiled and ready, for `model` or else for the robot of the settings."""
    model = model_of(config, model)
    kind = _POLICY_PLANNER if name == "planner" and config.robot.policy else STAGES[name]
    return resolve_name(kind)(config, model, **options)
