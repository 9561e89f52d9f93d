"""Whether to step, in which gait, and how fast."""

from __future__ import annotations

import math

from pendular_control.core.settings.control import GaitSettings
from pendular_control.core.types import State
from pendular_control.planning.gait import GAIT_TABLE, Gait, GaitSchedule
from pendular_control.planning.twist import TwistRamp

FORWARD_SWEEP = 0.32  # m that a planted foot may travel under the hip
SIDEWAYS_SWEEP = 0.17  # m; more, and the legs would cross
MIN_STANCE_TIME = 0.075  # s
QUICKEST_SWING = 0.11  # s, when going sideways fast
ROUGH_SLOWING = 0.5  # s of swing added for each metre of extra lift
CALM_SPEED = 0.12  # m/s
CALM_SPIN = 0.4  # rad/s
CALM_TIME = 0.35  # s, about a stride, so that every foot has been set down under its hip
CAPTURE_REACH = 0.085  # m; a capture point further than this from the feet's centre needs steps
PENDULUM_TIME = 0.165  # s, √(h/g) at the usual height


class Stepper:
    """Runs the gait schedule. It stops only through a calm trot, and steps when shoved."""

    def __init__(self, half_length: float) -> None:
        self.schedule = GaitSchedule()
        self.gait: Gait = GAIT_TABLE["trot"]
        self._half_length = half_length
        self._calm = 0.0

    def update(
        self,
        wanted: str,
        ramp: TwistRamp,
        measured: complex,
        off_centre: complex,
        extra_lift: float,
        state: State,
        settings: GaitSettings,
        dt: float,
    ) -> None:
        """`measured` is the velocity and `off_centre` the centre of mass from the feet's centre."""
        schedule, trot = self.schedule, GAIT_TABLE["trot"]
        self.gait = GAIT_TABLE.get(wanted, trot)
        if ramp.shoved or abs(ramp.velocity) > self.gait.top_speed + 0.1:
            self.gait = trot
        stance, swing = self._timing(ramp, measured, extra_lift, settings.period_scale)
        if schedule.stepping:
            schedule.retime(self.gait, stance, swing, dt)
            still = abs(measured) < CALM_SPEED and abs(state.angular_velocity_body[2]) < CALM_SPIN
            if wanted != "stand" or abs(ramp.velocity) + abs(ramp.yaw_rate) > 0.05:
                self._calm = 0.0
            else:  # a noisy stride only pauses the count
                self._calm += dt if still else 0.2 * dt
            if self._calm > CALM_TIME and self._can_halt():
                schedule.halt()
            return
        capture = off_centre + PENDULUM_TIME * measured
        toppling = math.hypot(0.7 * capture.real, capture.imag) > CAPTURE_REACH
        if not schedule.moving and (wanted != "stand" or toppling):
            self._calm = 0.0
            first = min(range(4), key=self.gait.offsets.__getitem__)
            schedule.start(self.gait, stance, swing, first)

    def _can_halt(self) -> bool:
        return sum(self.schedule.swinging) <= 2

    def _timing(
        self, ramp: TwistRamp, measured: complex, extra_lift: float, stretch: float
    ) -> tuple[float, float]:
        forward = max(abs(ramp.velocity.real), abs(measured.real))
        sideways = abs(measured.imag if ramp.shoved else ramp.velocity.imag)
        sideways += 0.5 * self._half_length * abs(ramp.yaw_rate)
        urgency = math.hypot(forward / FORWARD_SWEEP, sideways / SIDEWAYS_SWEEP)
        slowing = ROUGH_SLOWING * extra_lift
        stance = self.gait.stance_time * stretch + slowing
        stance = max(stance / max(urgency * stance, 1.0), MIN_STANCE_TIME)
        swing = self.gait.swing_time * stretch + slowing
        swing = min(swing, max(SIDEWAYS_SWEEP / max(sideways, 1e-6), QUICKEST_SWING))
        return stance, swing
