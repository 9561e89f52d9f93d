"""Walking and running control for quadrupeds."""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pendular_control.controller import Controller
    from pendular_control.core.config import Config
    from pendular_control.core.config_file import load_config
    from pendular_control.core.errors import InputError, RefusedError
    from pendular_control.core.plan import Plan
    from pendular_control.core.reference import Body, JointMotion, Reference, Solution
    from pendular_control.core.scan import Scan
    from pendular_control.core.seams import (
        Backend,
        Behaviour,
        CostTerm,
        ForcePlanner,
        Patches,
        Prediction,
        Situation,
        Terrain,
    )
    from pendular_control.core.types import Command, JointCommand, Mode, Sensors, State
    from pendular_control.estimation.estimator import StateEstimator
    from pendular_control.model.profiles import load_model
    from pendular_control.model.robot_model import RobotModel
    from pendular_control.robot.health import Health

__version__ = "0.1.0"
__all__ = [
    "Backend",
    "Behaviour",
    "Body",
    "Command",
    "Config",
    "Controller",
    "CostTerm",
    "ForcePlanner",
    "Health",
    "InputError",
    "JointCommand",
    "JointMotion",
    "Mode",
    "Patches",
    "Plan",
    "Prediction",
    "Reference",
    "RefusedError",
    "RobotModel",
    "Scan",
    "Sensors",
    "Situation",
    "Solution",
    "State",
    "StateEstimator",
    "Terrain",
    "load_config",
    "load_model",
]

# Loaded on first use: the commands and nodes must choose BLAS's thread count before NumPy loads,
# and the analysis modules should not pay for Numba and Pinocchio.
_HOMES = {
    "Command": "core.types",
    "Config": "core.config",
    "Controller": "controller",
    "Health": "robot.health",
    "InputError": "core.errors",
    "JointCommand": "core.types",
    "Mode": "core.types",
    "Plan": "core.plan",
    "RefusedError": "core.errors",
    "Scan": "core.scan",
    "Sensors": "core.types",
    "State": "core.types",
    "StateEstimator": "estimation.estimator",
    "load_config": "core.config_file",
    "RobotModel": "model.robot_model",
    "load_model": "model.profiles",
    "Reference": "core.reference",
    "Body": "core.reference",
    "Solution": "core.reference",
    "JointMotion": "core.reference",
    "Backend": "core.seams",
    "Behaviour": "core.seams",
    "CostTerm": "core.seams",
    "ForcePlanner": "core.seams",
    "Patches": "core.seams",
    "Prediction": "core.seams",
    "Situation": "core.seams",
    "Terrain": "core.seams",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def _register_environment(gymnasium: Any) -> None:
    entry_point = f"{__name__}.studies.environment:PendularEnv"
    gymnasium.register("Pendular-v0", entry_point, max_episode_steps=1000)


# Gymnasium loads NumPy, so it is not imported here. The hook serves in either order of imports.
with suppress(ImportError):  # without the extra `learning`
    import_module("wrapt").register_post_import_hook(_register_environment, "gymnasium")
