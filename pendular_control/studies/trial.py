"""One closed-loop run: simulator, guard and controller in one process."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from pendular_control.controller import Controller
from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, Command, JointCommand, Sensors
from pendular_control.robot.guard import Guard
from pendular_control.robot.sim.simulator import CONTROL_PERIOD, Simulator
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

    simulator: Simulator
    controller: Controller
    command: Command
    sensors: Sensors | None  # None if the sample was lost
    output: JointCommand  # the controller's newest
    fault: str  # of the controller or the guard
    fell: bool  # true in the last tick of a run that ends in a fall or a fault
    cost: float  # s of this computer's time that `Controller.step` took


Observer = Callable[[Tick], object]


@dataclass(frozen=True)
class TrialResult:
    """A trial's outcome. docs/simulator.md defines the figures."""

    fell: bool  # the trunk went down, or a fault latched and let it
    fault: str
    figures: dict[str, float]  # NaN where one is undefined
    series: dict[str, Array]  # a row per tick; empty unless asked for


def run_trial(
    command: Command | Callable[[float], Command],
    duration: float = 7.0,
    config: Config | None = None,
    *,
    pushes: Sequence[Push] = (),
    scored: float | None = None,
    series: bool = False,
    observers: Sequence[Observer] = (),
    simulator: Simulator | None = None,
) -> TrialResult:
    """Stand for 1 s (3 s from lying), then follow `command` until `duration` seconds are over.

    `command` may be a function of the seconds since the start. The last `scored` seconds give the
    figures: by default three, or the second half of a shorter command, which leaves its ramp out.
    A fall ends the run, and so does an observer that returns a true value. Pass a new `simulator`
    if observers need it beforehand.
    """
    if not duration > 0 or (series and duration == math.inf):
        raise InputError(f"a trial's duration must be a positive number of seconds, not {duration}")
    config = config or Config()
    simulator = simulator or Simulator(config)
    controller, guard = Controller(config), Guard(config)
    lead = LYING_LEAD if simulator.settings.start_lying else UPRIGHT_LEAD
    log = TrialLog(1 + math.ceil(min(duration, math.inf if series else KEPT) / CONTROL_PERIOD))
    waiting = sorted(pushes, key=lambda push: -push.time)
    path = _Path()
    while True:
        elapsed, now = simulator.elapsed, simulator.time
        started = elapsed >= lead
        wanted = _STAND if not started else command(elapsed) if callable(command) else command
        arrived, cost = log.count == 0 or not simulator.sample_lost(), 0.0
        if arrived:
            sensors = simulator.sense()
            began = perf_counter()
            output = controller.step(sensors, wanted)
            cost = perf_counter() - began
            guard.submit(output, now)
        guarded = guard.output(sensors, now)
        fault = guard.fault or controller.fault
        fell = bool(fault) or (started and simulator.has_fallen())
        sample = sensors if arrived else None
        tick = Tick(simulator, controller, wanted, sample, output, fault, fell, cost)
        log.add(tick)
        path.add(tick)
        stops = [observer(tick) for observer in observers]
        if fell or any(stops) or elapsed > duration - CONTROL_PERIOD / 2:
            break
        if waiting and elapsed > waiting[-1].time - CONTROL_PERIOD / 2:
            push = waiting.pop()
            simulator.push((push.x, push.y, 0.0))
        simulator.step(guarded)
    rows = log.series()
    commanded = elapsed - lead if elapsed > lead else elapsed
    window = min(SCORED, commanded / 2) if scored is None else min(scored, commanded)
    figures = {
        "time": elapsed,
        **motion_figures(rows, simulator.mass, window),
        **path.figures(tick),
        "failed_solves": controller.planner.failures + controller.whole_body.failures,
        **cost_figures(rows),
    }
    return TrialResult(fell, fault, figures, rows if series else {})


def compile_kernels() -> None:
    """Fill Numba's cache before workers start.

    They would otherwise each compile, and a process that compiles rounds differently in the last
    digits from one that loads the result.
    """
    run_trial(_STAND, CONTROL_PERIOD)


class _Path:
    """The figures that cover the whole run, however long."""

    _STRIDE = 0.5  # s between the points of the path, so that sway adds no length
    _SHORTEST = 1.0  # m; drift is taken over at least this, or standing would divide by zero

    def __init__(self) -> None:
        self._length, self._next = 0.0, 0.0
        self._highest = -math.inf

    def add(self, tick: Tick) -> None:
        position = tick.simulator.data.qpos[:3]
        self._highest = max(self._highest, position[2])
        if tick.simulator.elapsed < self._next:
            return
        if not self._next:
            self._start = self._corner = position.copy()
            self._offset = tick.controller.state.position - position
        self._length += math.dist(position[:2], self._corner[:2])
        self._corner, self._next = position.copy(), self._next + self._STRIDE

    def figures(self, tick: Tick) -> dict[str, float]:
        position = tick.simulator.data.qpos[:3]
        drift = np.linalg.norm((tick.controller.state.position - position - self._offset)[:2])
        return {
            "travelled": math.dist(position[:2], self._start[:2]),
            "climbed": float(self._highest - self._start[2]),
            "drift_percent": float(100 * drift / max(self._length, self._SHORTEST)),
        }
