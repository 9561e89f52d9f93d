"""The height and attitude to hold, given the ground and the user's wishes."""

from __future__ import annotations

import cmath
import math

from pendular_control.core.settings.control import GaitSettings
from pendular_control.core.types import Command, State
from pendular_control.model.description import Description

HEIGHT_RANGE = (0.85, 1.6)  # of the trunk, in thigh lengths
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


class Posture:
    """Slewed targets. They start from where the robot is."""

    def __init__(self, description: Description, state: State, roll: float, pitch: float) -> None:
        self._description = description
        self._roll, self._pitch = roll, pitch
        self._roll_trim = self._pitch_trim = 0.0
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
        state: State,
        command: Command,
        slope: complex,
        yaw: float,
        speed: float,
        extra_lift: float,
        stepping: bool,
        settings: GaitSettings,
        dt: float,
    ) -> None:
        share = STEPPING_SHARE if stepping else 1.0
        low, high = (
            share * (bound * self._description.thigh_length - settings.body_height)
            for bound in HEIGHT_RANGE
        )
        height = settings.body_height + min(max(command.height, low), high)
        height += ROUGH_RISE * extra_lift - CROUCH * speed - self._description.foot_radius
        self._trunk = _towards(self._trunk, height, CLIMB_RATE * dt)
        offset = float(state.com[2] - state.position[2])
        self._com_above_trunk += (offset - self._com_above_trunk) * dt / (OFFSET_TIME + dt)

        rise, lean = slope * cmath.rect(1.0, -yaw), share * MAX_LEAN
        roll = ROLL_SHARE * max(1 - extra_lift / LEVEL_LIFT, 0.0) * math.atan(rise.imag) + min(
            max(command.roll, -lean), lean
        )
        pitch = -PITCH_SHARE * math.atan(rise.real) + min(max(command.pitch, -lean), lean)
        self._roll = _towards(self._roll, roll, LEAN_RATE * dt)
        self._pitch = _towards(self._pitch, pitch, LEAN_RATE * dt)
