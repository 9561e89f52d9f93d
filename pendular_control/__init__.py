"""Walking and running control for the Unitree Go1."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pendular_control.controller import Controller
    from pendular_control.core.config import Config
    from pendular_control.core.config_file import load_config
    from pendular_control.core.errors import InputError, RefusedError
    from pendular_control.core.plan import Plan
    from pendular_control.core.types import Command, JointCommand, Mode, Sensors, State
    from pendular_control.estimation.estimator import StateEstimator

__version__ = "0.1.0"
__all__ = [
    "Command",
    "Config",
    "Controller",
    "InputError",
    "JointCommand",
    "Mode",
    "Plan",
    "RefusedError",
    "Sensors",
    "State",
    "StateEstimator",
    "load_config",
]

# Loaded on first use: the commands and nodes must choose BLAS's thread count before NumPy loads,
# and the analysis modules should not pay for Numba and Pinocchio.
_HOMES = {
    "Command": "core.types",
    "Config": "core.config",
    "Controller": "controller",
    "InputError": "core.errors",
    "JointCommand": "core.types",
    "Mode": "core.types",
    "Plan": "core.plan",
    "RefusedError": "core.errors",
    "Sensors": "core.types",
    "State": "core.types",
    "StateEstimator": "estimation.estimator",
    "load_config": "core.config_file",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value
