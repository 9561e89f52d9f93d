"""One closed-loop run: simulator, guard and controller in one process."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from pendular_control.controller import Controller
from pendular_control.core import plugins
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.seams import Backend, Policy
from pendular_control.core.settings.robot import RobotSettings
from pendular_control.core.types import Array, Command, JointCommand, Mode, Sensors
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.backends import as_simulation, build_backend, in_mujoco
from pendular_control.robot.guard import Guard
from pendular_control.robot.sim.camera import Camera
from pendular_control.robot.simulation import CONTROL_PERIOD, Simulation, Truth
from pendular_control.studies import attempt
from pendular_control.studies.outsider import Outsider
from pendular_control.studies.random_commands import RandomCommands
from pendular_control.studies.trial_log import TrialLog, cost_figures, motion_figures

UPRIGHT_LEAD, LYING_LEAD = 1.0, 3.0  # s of `stand` before a trial's command
SCORED = 3.0  # s
KEPT = 30.0  # s of ticks that a trial holds, unless its series are asked for
_STAND = Command(gait="stand")


@dataclass(frozen=True)
class Push:
    """A shove of `x` and `y` N s in the world frame, `time` seconds after the start."""

    time: float
    x: float = 0.0
    y: float = 0.0


@dataclass(frozen=True, slots=True)
class Tick:
    """What an observer sees, after the controller has answered and before the physics moves."""

    simulator: Any  # a `Simulation`
    controller: Any  # a `Controller`, or an `Outsider` around a user's own
    command: Command
    sensors: Sensors | None  # None if the sample was lost
    output: JointCommand  # the controller's newest
    fault: str  # of the controller or the guard
    fell: bool  # true in the last tick of a run that ends in a fall or a fault
    cost: float  # s of this computer's time that `Controller.step` took
    truth: Truth
    attempting: bool = False  # the skill of `skills.attempt` is still to end


Observer = Callable[[Tick], object]
Script = Command | Callable[[float], Command]


@dataclass(frozen=True)
class TrialResult:
    """A trial's outcome. docs/simulator.md defines the figures."""

    fell: bool  # the trunk went down, or a fault latched and let it
    fault: str
    figures: dict[str, float]  # NaN where one is undefined
    series: dict[str, Array]  # a row per tick; empty unless asked for
    notice: str = ""  # why, at the end, the robot was not yet doing as commanded


def run_trial(
    command: Script,
    duration: float = 7.0,
    config: Config | None = None,
    *,
    pushes: Sequence[Push] = (),
    scored: float | None = None,
    series: bool = False,
    observers: Sequence[Observer] = (),
    simulator: Backend | None = None,
    model: RobotModel | None = None,
    controller: Policy | None = None,
) -> TrialResult:
    """Stand for 1 s (3 s from lying), then follow `command` until `duration` seconds are over.

    `command` may be a function of the seconds since the start. The last `scored` seconds give the
    figures: by default three, or the second half of a shorter command, which leaves its ramp out.
    A fall ends the run, and so does an observer that returns a true value. Pass a new `simulator`
    if observers need it beforehand. It, `model` and `controller` each take the place of what the
    settings name. The skill of `skills.attempt` comes before the command, and may raise
    `RefusedError`. With `sim.random_commands`, those take the place of `command`.
    """
    if not duration > 0 or (series and duration == math.inf):
        raise InputError(f"a trial's duration must be a positive number of seconds, not {duration}")
    config = config or Config()
    known = (getattr(controller, "model", None), getattr(simulator, "description", None))
    model = model_of(config, model or next((m for m in known if isinstance(m, RobotModel)), None))
    with ExitStack() as stack:
        backend = simulator or stack.enter_context(closing(build_backend(config, model)))
        world = as_simulation(backend, config, model)
        lead = LYING_LEAD if world.settings.start_lying else UPRIGHT_LEAD
        log = TrialLog(1 + math.ceil(min(duration, math.inf if series else KEPT) / CONTROL_PERIOD))
        waiting, path = sorted(pushes, key=lambda push: -push.time), _Path()
        if world.settings.random_commands:
            command = RandomCommands(world.settings.seed, model.scale)
        trying = config.skills.attempt != "none"
        # An observer, such as the viewer, may ask for a jump.
        needs = {"scans": world.settings.has_camera, "jumps": trying or observers}
        driver = _driver(config, model, controller, [name for name in needs if needs[name]])
        if world.settings.has_camera and isinstance(driver, Controller):
            observers = (seeing(Camera(in_mujoco(world, "sim.camera"), config)), *observers)
        guard = Guard(config, model)
        skill = attempt.Attempt(world, driver, guard, lead) if trying else None
        for tick in ticks(world, driver, guard, command, lead, skill):
            log.add(tick)
            path.add(tick)
            stops, soon = (
                [observer(tick) for observer in observers],
                world.elapsed + CONTROL_PERIOD / 2,
            )
            if tick.fell or any(stops) or soon > duration:
                break
            if waiting and soon > waiting[-1].time:
                push = waiting.pop()
                world.push((push.x, push.y, 0.0))
    rows, elapsed = log.series(), world.elapsed
    commanded = elapsed - lead if elapsed > lead else elapsed
    window = min(SCORED, commanded / 2) if scored is None else min(scored, commanded)
    figures = {
        "time": elapsed,
        **motion_figures(rows, world.mass, window),
        **path.figures(tick),
        **(skill.figures if skill else dict.fromkeys(attempt.FIGURES, math.nan)),
        "failed_solves": driver.failures,
        "solver_share": driver.solver_share,
        **cost_figures(rows),
    }
    notice = driver.notice
    if tick.attempting and not tick.fell:
        notice = f"the run ended before `{config.skills.attempt}` did; give it a longer duration"
    return TrialResult(tick.fell, tick.fault, figures, rows if series else {}, notice)


def seeing(camera: Camera) -> Observer:
    """An observer that passes the camera's scans to the controller."""

    def observe(tick: Tick) -> None:
        if scan := camera.poll(tick.simulator.time):
            tick.controller.observe(scan)

    return observe


def _driver(
    config: Config, model: RobotModel, given: Policy | None, needs: list[str]
) -> Controller | Outsider:
    if given is None and config.robot.controller == RobotSettings.controller:
        return Controller(config, model, ready_for=needs)
    name, config = config.robot.controller, fitted(config, model)
    made = plugins.load("controllers", name, ("step",), config, model) if given is None else given
    if isinstance(made, Controller):
        return made
    if config.robot.policy:
        raise InputError("robot.policy runs within our controller, so it cannot go with another")
    return Outsider(made, model, config.command)


def ticks(
    world: Simulation,
    driver: Controller | Outsider,
    guard: Guard,
    command: Script,
    lead: float,
    skill: attempt.Attempt | None,
) -> Iterator[Tick]:
    """The loop. The physics moves between one tick and the next."""
    for count in itertools.count():
        elapsed, now = world.elapsed, world.time
        if skill:
            skill.advance()
        attempting = skill is not None and not skill.is_over
        started = elapsed >= lead and not attempting
        wanted = _STAND if not started else command(elapsed) if callable(command) else command
        arrived, cost = count == 0 or not world.sample_lost(), 0.0
        if arrived:
            sensors = world.sense()
            began = perf_counter()
            output = driver.step(sensors, wanted)
            cost = perf_counter() - began
            guard.submit(output, now)
        guarded = guard.output(sensors, now)
        fault = guard.fault or driver.fault
        if skill and skill.expects_fall:
            fault = ""
        if fault and driver.problem:
            fault += f" ({driver.problem})"
        watched = (started or driver.status.mode == Mode.JUMPING) and getattr(
            output, "tilt", 0.0
        ) < math.pi
        fell = bool(fault) or (watched and world.has_fallen())
        sample = sensors if arrived else None
        yield Tick(
            world, driver, wanted, sample, output, fault, fell, cost, world.truth(), attempting
        )
        world.step(guarded)


def compile_kernels() -> None:
    """Fill the cache before workers start, so that its progress is reported once."""
    run_trial(_STAND, CONTROL_PERIOD, controller=Controller())


class _Path:
    """The figures that cover the whole run, however long."""

    _STRIDE = 0.5  # s between the points of the path, so that sway adds no length
    _SHORTEST = 1.0  # m; drift is taken over at least this, or standing would divide by zero

    def __init__(self) -> None:
        self._length, self._next = 0.0, 0.0
        self._highest = -math.inf

    def add(self, tick: Tick) -> None:
        position = tick.truth.position
        self._highest = max(self._highest, position[2])
        if tick.simulator.elapsed < self._next:
            return
        if not self._next:
            self._start = self._corner = position.copy()
            self._offset = tick.controller.state.position - position
        self._length += math.dist(position[:2], self._corner[:2])
        self._corner, self._next = position.copy(), self._next + self._STRIDE

    def figures(self, tick: Tick) -> dict[str, float]:
        position = tick.truth.position
        drift = np.linalg.norm((tick.controller.state.position - position - self._offset)[:2])
        return {
            "travelled": math.dist(position[:2], self._start[:2]),
            "climbed": float(self._highest - self._start[2]),
            "drift_percent": float(100 * drift / max(self._length, self._SHORTEST)),
        }
