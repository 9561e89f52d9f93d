"""Choosing the planner's parts: those handed in, or else those that the settings name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.seams import Behaviour, CostTerm, ForcePlanner, Terrain
from pendular_control.core.settings.declare import split_names
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.forces.horizon import HorizonPlanner
from pendular_control.planning.forces.instant import InstantPlanner
from pendular_control.planning.locomotion.locomotion import Locomotion
from pendular_control.terrain.ground import BelievedGround, SampledGround
from pendular_control.terrain.height_map import HeightMap

_METHODS = {
    "planners": ("plan",),
    "costs": ("residuals",),
    "behaviours": ("reset", "update", "is_over"),
    "terrains": ("height", "patches"),
}


@dataclass(frozen=True)
class Parts:
    """A user's objects. Each takes the place of what the settings name."""

    force_planner: ForcePlanner | None = None
    costs: Sequence[CostTerm] = ()
    behaviour: Behaviour | None = None
    terrain: Terrain | None = None


class Ensemble:
    """The parts in use. Code is loaded only here, at start-up."""

    def __init__(self, config: Config, model: RobotModel, given: Parts) -> None:
        self._model, self._arguments = model, (fitted(config, model), model)
        self.own: list[Any] = []  # the user's
        names = config.planner
        costs = [self._take("costs", name, None) for name in split_names(names.costs)]
        costs += [self._take("costs", "", cost) for cost in given.costs]
        self.horizon, self._has_costs = HorizonPlanner(config, model, costs), bool(costs)
        self._planners: dict[str, Any] = {
            "horizon": self.horizon,
            "instant": InstantPlanner(config, model),
        }
        self._given_planner = given.force_planner and self._take(
            "planners", "", given.force_planner
        )
        if names.kind not in self._planners:
            self._planners[names.kind] = self._take("planners", names.kind, given.force_planner)
        self.ground = BelievedGround(*self._arguments)
        self.terrain: Terrain = self.ground
        if given.terrain or names.terrain != "felt":
            self.terrain = self._take("terrains", names.terrain, given.terrain)
            self.ground = SampledGround(*self._arguments, self.terrain)
        self.locomotion = Locomotion(config, model, self.ground)
        self.behaviour: Behaviour = self.locomotion
        if given.behaviour or names.behaviour != "locomotion":
            self.behaviour = self._take("behaviours", names.behaviour, given.behaviour)
        self.configure(config)

    def _take(self, kind: str, name: str, made: object) -> Any:
        if made is None:
            made = plugins.load(kind, name, _METHODS[kind], *self._arguments)
        plugins.require(made, _METHODS[kind])
        self.own.append(made)
        return made

    def configure(self, config: Config) -> None:
        """Pass changed settings on. They may choose among the planners, but name no new code."""
        kind, config = config.planner.kind, fitted(config, self._model)
        if kind not in self._planners:
            raise InputError(
                f"planner.kind: {kind!r} is refused; a plug-in is named only at start-up"
            )
        if self._has_costs and (self._given_planner or kind != "horizon"):
            raise InputError("planner.costs: only the planner `horizon` takes cost terms")
        for part in (self.horizon, self._planners["instant"], self.locomotion, self.ground):
            part.configure(config)
        for part in self.own:
            plugins.configure(part, config)
        self.force_planner: ForcePlanner = self._given_planner or self._planners[kind]

    def see(self, ground: HeightMap) -> None:
        """Plan on this map from now on, unless the user has given a terrain."""
        self.ground.see(ground)

    @property
    def notice(self) -> str:
        """Why the robot has stopped or slowed by itself, or an empty string."""
        return self.locomotion.notice
