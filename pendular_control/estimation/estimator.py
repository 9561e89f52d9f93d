"""The state estimator: one `State` for each `Sensors` sample."""

from __future__ import annotations

import math
from dataclasses import replace

from pendular_control.core.config import Config
from pendular_control.core.constants import LONGEST_GAP
from pendular_control.core.plan import Plan
from pendular_control.core.records import alone, copy_fields, numbers_of
from pendular_control.core.sensor_faults import BLIND_SAMPLES, UNUSABLE
from pendular_control.core.types import Array, Sensors, State
from pendular_control.estimation import cycle
from pendular_control.estimation.base_filter import POSITION
from pendular_control.estimation.sample import SampleWriter
from pendular_control.model.equations import equations_of
from pendular_control.model.profiles import model_of
from pendular_control.model.resting import resting_sample
from pendular_control.model.robot_model import RobotModel

_NO_PLAN = Plan(time=math.inf)


class StateEstimator:
    """Fuses the IMU, the legs and whatever else the robot reports.

    `odom` starts on the ground below the trunk. A sample that is corrupt or repeats its stamp is
    counted in `skipped`. An earlier stamp than the last starts the estimate afresh, and so does a
    much later one, from the last place.
    """

    state: State
    skipped: int
    _time: float

    def __init__(self, config: Config | None = None, model: RobotModel | None = None) -> None:
        config = config or Config()
        model = model_of(config, model)
        self._memory = cycle.Memory.new()
        memory = self._memory[0]
        memory.robot, memory.equations = model.record[0], equations_of(model)
        self._sample, self._covariance = SampleWriter(memory.sample), memory.belief.trunk.covariance
        self._belief = numbers_of(alone(memory.belief))
        self._state = numbers_of(alone(memory.belief.state))
        self.configure(config)
        self.reset()
        self.update(resting_sample(model))  # compiles every kernel now, not while the robot moves
        self.reset()

    @property
    def covariance(self) -> Array:
        """The filter's, in the order of `base_filter`. The next sample overwrites it."""
        return self._covariance

    def configure(self, config: Config) -> None:
        """Use new settings from the next sample on."""
        settings = self._memory[0].settings
        copy_fields(settings, config.estimator, but="max_friction")
        settings.max_friction = config.planner.friction

    def reset(self) -> None:
        """Forget everything."""
        self.skipped = 0
        self._forget()

    def update(self, sensors: Sensors, plan: Plan | None = None) -> State:
        """The state at `sensors`, or the previous one if the sample is skipped."""
        self._sample.write(sensors)
        if not 0 <= sensors.time - self._time <= LONGEST_GAP:
            return self._start_afresh(sensors, plan)
        if not cycle.update(self._memory, (plan or _NO_PLAN).record):
            return self.skip()
        self._time, self._blind = sensors.time, 0
        self.state = State.of(self._state.copy())
        return self.state

    def skip(self) -> State:
        """Count a sample that cannot be used. After too many in a row, the state says so."""
        self.skipped += 1
        self._blind += 1
        if self._blind >= BLIND_SAMPLES and self.state.valid:
            self.state = replace(self.state, sensor_fault=UNUSABLE)
        return self.state

    def _start_afresh(self, sensors: Sensors, plan: Plan | None) -> State:
        if not cycle.has_usable_sample(self._memory):
            return self.skip()
        goes_on = sensors.time > self._time
        place = self.state.position[:2] * goes_on
        doubt = self._covariance[POSITION:, POSITION:] * goes_on
        self._forget()
        self._covariance[POSITION:, POSITION:] = doubt
        self._time, State.of(self._state).position[:2] = sensors.time, place
        return self.update(sensors, plan)

    def _forget(self) -> None:
        self._belief[:], self._blind, self._time = 0.0, 0, -math.inf
        self.state = State()
