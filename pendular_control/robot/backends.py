"""Making the robot that `robot.backend` names."""

from __future__ import annotations

from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.seams import Backend
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.robot.simulation import ForeignSimulation, Simulation


def build_backend(config: Config, model: RobotModel) -> Backend:
    """MuJoCo, or a user's class."""
    name = config.robot.backend
    if name == "mujoco":
        return Simulator(config, model)
    return plugins.load("backends", name, ("sense", "step", "close"), fitted(config, model), model)


def as_simulation(backend: object, config: Config, model: RobotModel) -> Simulation:
    """Raises `InputError` for a back end that does not know the truth."""
    if isinstance(backend, Simulation):
        return backend
    return ForeignSimulation(backend, config, model)


def in_mujoco(simulation: Simulation, what: str) -> Simulator:
    """Raises `InputError` unless it is our own simulator, which `what` needs."""
    if not isinstance(simulation, Simulator):
        raise InputError(f"{what} needs robot.backend=mujoco")
    return simulation
