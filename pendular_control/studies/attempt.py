"""The skill that `skills.attempt` has a trial make, and how well it went."""

from __future__ import annotations

import math
from dataclasses import astuple

import numpy as np

from pendular_control.controller import Controller
from pendular_control.core.errors import InputError
from pendular_control.core.skills import Goal
from pendular_control.core.types import Mode
from pendular_control.numerics.rotations import wrap_angle
from pendular_control.planning.skills.jumper import about_z, heading_of
from pendular_control.robot.backends import in_mujoco
from pendular_control.robot.guard import Guard
from pendular_control.robot.simulation import Simulation

FALLING = 0.9  # s in which a dropped robot comes to rest
SETTLING = 0.5  # s of standing before a jump, beyond the trial's own
FIGURES = ("skill_time", "landing_error", "landing_yaw_error_deg", "turned_deg")


def start_skill(controller: Controller, skill: str) -> None:
    """Ask for one of the three by name. A jump's goal is that of the settings."""
    goal = astuple(Goal.of(controller.config.skills)) if skill == "jump" else ()
    getattr(controller, skill)(*goal)


class Attempt:
    """Call `advance` before each step. A skill that is refused raises `RefusedError`."""

    def __init__(self, world: Simulation, controller: object, guard: Guard, lead: float) -> None:
        if not isinstance(controller, Controller):
            raise InputError("skills.attempt needs this package's own controller")
        self._world, self._controller, self._guard = world, controller, guard
        self._skill = controller.config.skills.attempt
        self.figures = dict.fromkeys(FIGURES, math.nan)
        self.is_over = self._began = False
        self._due = lead + SETTLING
        if self._skill == "recover":
            from pendular_control.robot.sim.falls import drop  # only this needs MuJoCo

            drop(in_mujoco(world, "a fall"), np.random.default_rng(world.settings.seed))
            self._due = FALLING

    @property
    def expects_fall(self) -> bool:
        """Whether the robot has been dropped, so that a fault is no reason to end the trial."""
        return self._skill == "recover" and not self._began

    def advance(self) -> None:
        world, controller = self._world, self._controller
        if self.is_over or world.elapsed < self._due:
            return
        truth = world.truth()
        if not self._began:
            self._began, self._start, self._turned = True, truth, 0.0
            self._heading = heading_of(truth.rotation)
            if self._guard.fallen:
                self._guard.clear()
            start_skill(controller, self._skill)
        heading = heading_of(truth.rotation)
        self._turned += wrap_angle(heading - self._heading)
        self._heading = heading
        if controller.mode != Mode.STANDING:
            return
        self.is_over, self.figures["skill_time"] = True, world.elapsed - self._due
        if self._skill != "recover":
            goal = Goal.of(controller.config.skills) if self._skill == "jump" else Goal()
            moved = truth.foot_position.mean(axis=0) - self._start.foot_position.mean(axis=0)
            place = moved @ about_z(heading_of(self._start.rotation))
            self.figures |= {
                "landing_error": math.dist(place, (goal.forward, goal.sideways, goal.up)),
                "landing_yaw_error_deg": math.degrees(abs(self._turned - goal.yaw)),
                "turned_deg": math.degrees(self._turned),
            }
