"""The state estimator: one `State` for each `Sensors` sample."""

from __future__ import annotations

import math
from dataclasses import asdict, replace

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY, LONGEST_GAP
from pendular_control.core.plan import Plan
from pendular_control.core.sensor_faults import BLIND_SAMPLES, UNUSABLE
from pendular_control.core.types import Sensors, State
from pendular_control.estimation import cycle
from pendular_control.model.description import go1_description
from pendular_control.model.dynamics import Dynamics
from pendular_control.model.record import robot_record

PLAN_LIFETIME = 0.3  # s after which a plan says nothing about contact
_ABSENT = np.empty(0)


class StateEstimator:
    """Fuses the IMU, the legs and whatever else the robot reports.

    `odom` starts on the ground below the trunk. A sample that is corrupt or repeats its stamp is
    counted in `skipped`. An earlier stamp than the last starts the estimate afresh, and so does a
    much later one, from the last place.
    """

    state: State
    skipped: int

    def __init__(self, config: Config | None = None) -> None:
        description = go1_description()
        self._dynamics = Dynamics(description)
        self._memory = np.zeros(1, cycle.MEMORY)
        self._memory["robot"] = robot_record(description)
        belief = self._memory["belief"]
        self._belief_bytes = belief.view(np.uint8)
        self._state_bytes = belief["state"].view(np.uint8).data
        self._configuration = belief["legs"]["configuration"][0]
        self._velocity = belief["legs"]["velocity"][0]
        self.configure(config or Config())
        self.reset()
        self.update(  # compiles every kernel now, not while the robot moves
            Sensors(
                time=0.0,
                joint_position=description.home,
                joint_velocity=np.zeros(12),
                angular_velocity=np.zeros(3),
                linear_acceleration=np.array([0.0, 0.0, GRAVITY]),
            )
        )
        self.reset()

    def configure(self, config: Config) -> None:
        """Use new settings from the next sample on."""
        values = asdict(config.estimator) | {"max_friction": config.planner.friction}
        for name, value in values.items():
            self._memory["settings"][name] = value

    def reset(self) -> None:
        """Forget everything."""
        self.skipped = 0
        self._forget()

    def update(self, sensors: Sensors, plan: Plan | None = None) -> State:
        """The state at `sensors`, or the previous one if the sample is skipped."""
        time, torque, xyzw = sensors.time, sensors.joint_torque, sensors.orientation_xyzw
        xyzw = _ABSENT if xyzw is None else xyzw
        foot_force = _ABSENT if sensors.foot_force is None else sensors.foot_force
        readings = (
            sensors.joint_position,
            sensors.joint_velocity,
            _ABSENT if torque is None else torque,
            xyzw,
            sensors.angular_velocity,
            sensors.linear_acceleration,
        )
        repeated = self.state.valid and time == self.state.time
        if repeated or not math.isfinite(time) or not cycle.is_usable(*readings, foot_force):
            return self.skip()
        self._blind = 0
        if not 0 <= time - self.state.time <= LONGEST_GAP:
            place = self.state.position[:2] * (time > self.state.time)
            self._forget()
            self._memory["belief"]["state"]["position"][0, :2] = place

        cycle.predict(self._memory, time, *readings)
        mass_matrix, bias = self._dynamics.equations_of_motion(self._configuration, self._velocity)
        schedule = (_ABSENT, _ABSENT, 0.0)
        if plan is not None and 0 <= time - plan.time <= PLAN_LIFETIME:
            schedule = (plan.liftoff, plan.touchdown, time - plan.time)
        cycle.correct(
            self._memory, mass_matrix, bias, torque is not None, xyzw, foot_force, *schedule
        )
        self.state = State(*np.ndarray((), cycle.STATE, bytearray(self._state_bytes)).item())
        return self.state

    def skip(self) -> State:
        """Count a sample that cannot be used. After too many in a row, the state says so."""
        self.skipped += 1
        self._blind += 1
        if self._blind >= BLIND_SAMPLES and self.state.valid:
            self.state = replace(self.state, sensor_fault=UNUSABLE)
        return self.state

    def _forget(self) -> None:
        self._blind = 0
        self._belief_bytes[:] = 0
        self.state = State()
