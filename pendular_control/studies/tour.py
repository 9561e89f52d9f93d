"""The demonstration's tour, and running it in one process."""

from __future__ import annotations

import math
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.types import Array, Command

if TYPE_CHECKING:
    from pendular_control.viewing.page import Page

SCORED = 1.5  # s at the end of each phase


@dataclass
class Phase:
    """One leg of the tour. A command of None is silence."""

    name: str
    command: Command | None
    duration: float
    _seen: list[Array] = field(default_factory=list)

    def observe(self, elapsed: float, velocity_body: Array, angular_velocity_body: Array) -> None:
        """Note the true twist, `elapsed` seconds into the phase."""
        if elapsed > self.duration - SCORED:
            self._seen.append(np.array([velocity_body[0], angular_velocity_body[2]]))

    def print_result(self) -> None:
        """Say what was asked and what was done."""
        command = self.command
        asked = f"{command.vx:.2f} m/s, {command.yaw_rate:.2f} rad/s" if command else "nothing"
        mean = np.mean(self._seen, axis=0) if self._seen else np.full(2, math.nan)
        vx, yaw_rate = (mean.round(2) + 0.0).tolist()  # adding zero turns -0.00 into 0.00
        print(f"{self.name:6}asked {asked:22} did {vx:.2f} m/s, {yaw_rate:.2f} rad/s", flush=True)


class TourStopped(Exception):
    """The tour cannot go on. The message says why."""


def tour_in_process(tour: list[Phase], config: Config, page: Page | None = None) -> None:
    """Follow the tour without ROS, and print what the robot did."""
    # Imported here, since a tour on ROS needs neither MuJoCo nor the controller in this process.
    from pendular_control.model.profiles import model_of
    from pendular_control.robot.backends import as_simulation, build_backend, in_mujoco
    from pendular_control.robot.sim.viewer import Viewer
    from pendular_control.studies.trial import LYING_LEAD, UPRIGHT_LEAD, Observer, Tick, run_trial
    from pendular_control.studies.trial_observers import paging, showing

    lead = LYING_LEAD if config.sim.start_lying else UPRIGHT_LEAD
    starts = lead + np.cumsum([0.0, *(phase.duration for phase in tour)])
    model = model_of(config)
    simulator = as_simulation(build_backend(config, model), config, model)

    def index_at(elapsed: float) -> int:
        return int(np.searchsorted(starts[1:-1], elapsed))

    def command_at(elapsed: float) -> Command:
        command = tour[index_at(elapsed)].command or Command(gait="stand")
        return command if command.gait == "stand" else replace(command, gait=config.planner.gait)

    def observe(tick: Tick) -> None:
        elapsed, truth = simulator.elapsed, tick.truth
        index = index_at(elapsed)
        twist = truth.velocity @ truth.rotation, truth.angular_velocity_body
        tour[index].observe(elapsed - starts[index], *twist)

    observers: list[Observer] = [observe]
    with ExitStack() as stack:
        if config.ros.viewer:
            viewer = stack.enter_context(
                closing(Viewer(in_mujoco(simulator, "the viewer"), config))
            )
            observers.append(showing(viewer, ends_run=False))
        if page:
            observers.append(stack.enter_context(paging(page, simulator, config)))
        result = run_trial(command_at, starts[-1], config, observers=observers, simulator=simulator)
    if result.fell:
        raise TourStopped(f"the robot was stopped: {result.fault or 'it fell'}")
    for phase in tour:
        phase.print_result()
    print("The robot stands.")
