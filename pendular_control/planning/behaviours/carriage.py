"""The height and attitude to hold, given the ground and the user's wishes."""

from __future__ import annotations

import math

from pendular_control.core.seams import Situation
from pendular_control.core.settings.control import GaitSettings
from pendular_control.core.types import State
from pendular_control.model.robot_model import RobotModel

HEIGHT_RANGE = (-0.245, 0.13)  # leg lengths from the trunk's height at home
MIN_COM_HEIGHT = 0.03  # m; a robot that lies with its feet in the air has less, and is no pendulum
MAX_LEAN = 0.35  # rad of commanded roll or pitch while standing
STEPPING_SHARE = 0.5  # of the ranges that remains while stepping
CLIMB_RATE = 0.25  # m/s
LEAN_RATE = 1.5  # rad/s
ROLL_SHARE = 0.6  # of a side slope that the trunk follows
LEVEL_LIFT = 0.08  # m of extra lift at which a side slope is more likely a step, and is ignored
PITCH_SHARE = 0.9
TRIM_RATE = 1.0  # 1/s
MAX_TRIM = 0.04  # rad
OFFSET_TIME = 0.3  # s, smoothing of the centre of mass's place in the trunk
ROUGH_RISE = 0.3  # m of body height for each metre of extra foot lift
CROUCH = 0.006  # m of body height given up for each m/s, for a longer reach


def _towards(value: float, goal: float, step: float) -> float:
    return value + min(max(goal - value, -step), step)


class Carriage:
    """Slewed targets. They start from where the robot is."""

    def __init__(self, model: RobotModel, state: State, roll: float, pitch: float) -> None:
        self._model = model
        self._roll, self._pitch = roll, pitch
        self._roll_trim = self._pitch_trim = 0.0
        self.crouch = 0.0  # m of height to give up
        self.terraced = False  # the ground is known to be steps, not a slope
        self._com_above_trunk = float(state.com[2] - state.position[2])
        self._trunk = float(state.position[2] - state.ground_point[2])

    @property
    def com_height(self) -> float:
        """Above the plane of the feet's centres."""
        return max(self._trunk + self._com_above_trunk, MIN_COM_HEIGHT)

    @property
    def roll_pitch(self) -> tuple[float, float]:
        return self._roll + self._roll_trim, self._pitch + self._pitch_trim

    def trim(self, roll: float, pitch: float, dt: float) -> None:
        """Integrate away the steady lean that the feet's rolling resistance leaves."""
        step = TRIM_RATE * dt
        self._roll_trim = _towards(
            0.0, self._roll_trim + step * _towards(0.0, self._roll - roll, MAX_TRIM), MAX_TRIM
        )
        self._pitch_trim = _towards(
            0.0, self._pitch_trim + step * _towards(0.0, self._pitch - pitch, MAX_TRIM), MAX_TRIM
        )

    def advance(
        self,
        now: Situation,
        rise: complex,
        speed: float,
        extra_lift: float,
        stepping: bool,
        gait: GaitSettings,
    ) -> None:
        """`rise` is the ground's gradient in the heading frame."""
        state, command, dt, model, scale = (
            now.state,
            now.command,
            now.dt,
            self._model,
            self._model.scale,
        )
        share = STEPPING_SHARE if stepping else 1.0
        low, high = (
            share * (model.height + x * model.leg_length - gait.body_height) for x in HEIGHT_RANGE
        )
        height = (
            gait.body_height
            + min(max(command.height, min(low, 0.0)), max(high, 0.0))
            - model.foot_radius
        )
        height += ROUGH_RISE * extra_lift - CROUCH * scale.time * speed - self.crouch
        self._trunk = _towards(self._trunk, height, CLIMB_RATE * scale.speed * dt)
        offset = state.com.item(2) - state.position.item(2)
        self._com_above_trunk += (offset - self._com_above_trunk) * dt / (OFFSET_TIME + dt)

        smooth, lean = max(1 - extra_lift / (LEVEL_LIFT * scale.length), 0.0), share * MAX_LEAN
        smooth *= not self.terraced
        roll = ROLL_SHARE * smooth * math.atan(rise.imag) + _towards(0.0, command.roll, lean)
        pitch = -PITCH_SHARE * math.atan(rise.real) + _towards(0.0, command.pitch, lean)
        self._roll = _towards(self._roll, roll, LEAN_RATE / scale.time * dt)
        self._pitch = _towards(self._pitch, pitch, LEAN_RATE / scale.time * dt)
