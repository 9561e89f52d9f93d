"""Whether to step, in which gait, and how fast."""

from __future__ import annotations

import math

from pendular_control.core.config import Config
from pendular_control.core.types import State
from pendular_control.planning.gait import GAIT_TABLE, Gait, GaitSchedule
from pendular_control.planning.twist import TwistRamp

FORWARD_SWEEP = 0.28  # m that a planted foot may travel under the hip
DAMPED_SWEEP = (
    0.16  # rad/(N m s): stiff joints get shorter steps, which their motors can swing back
)
SLOPE_SHORTENING = 1.5  # per unit of the slope's sine, or a leg would run out of reach downhill
SLIPPERY_SWEEP = 0.65  # m per unit of μ, which keeps a pendular force near its cone
SIDEWAYS_SWEEP = 0.16  # m; more, and the legs would cross
MIN_STANCE_TIME = 0.075  # s
QUICKEST_SWING = 0.135  # s, when going sideways fast
ROUGH_SLOWING = 0.5  # s of swing added for each metre of extra lift
ROUGH_OVERLAP = 1.4  # stance grows by this much more, so that the supports overlap
CALM_SPEED = 0.12  # m/s
CALM_SPIN = 0.4  # rad/s
CALM_TIME = 0.35  # s, about a stride, so that every foot has been set down under its hip
CAPTURE_REACH = 0.085  # m; a capture point further than this from the feet's centre needs steps
PENDULUM_TIME = 0.165  # s, √(h/g) at the usual height


def gait_for(name: str) -> Gait:
    """The gait of a command. The way to `stand` is a trot."""
    return GAIT_TABLE.get(name, GAIT_TABLE["trot"])


class Stepper:
    """Runs the gait schedule. It stops only through a calm trot, and steps when shoved."""

    def __init__(self, half_length: float) -> None:
        self.schedule = GaitSchedule()
        self.gait: Gait = GAIT_TABLE["trot"]
        self._half_length = half_length
        self._calm = 0.0
        self.least_swing = 0.0  # s that the joints' speed limit allows

    def update(
        self,
        wanted: str,
        ramp: TwistRamp,
        measured: complex,
        off_centre: complex,
        extra_lift: float,
        state: State,
        config: Config,
        dt: float,
    ) -> None:
        """`measured` is the velocity and `off_centre` the centre of mass from the feet's centre."""
        schedule, trot = self.schedule, GAIT_TABLE["trot"]
        gait = trot if ramp.shoved else gait_for(wanted)
        # Legs that are changing their rhythm cannot also brake hard; only the trot has the margin.
        if gait is trot or not ramp.slowing:
            self.gait = gait
        stance, swing = self._timing(ramp, measured, extra_lift, state, config)
        if schedule.stepping:
            schedule.retime(self.gait, stance, swing, dt)
            still = abs(measured) < CALM_SPEED and abs(state.angular_velocity_body[2]) < CALM_SPIN
            if wanted != "stand" or abs(ramp.velocity) + abs(ramp.yaw_rate) > 0.05:
                self._calm = 0.0
            else:  # a stride that is never quite still delays the halt, but cannot prevent it
                self._calm += dt if still else 0.2 * dt
            if self._calm > CALM_TIME and sum(schedule.swinging) <= 2:
                schedule.halt()
            return
        capture = off_centre + PENDULUM_TIME * measured
        toppling = math.hypot(0.7 * capture.real, capture.imag) > CAPTURE_REACH
        if not schedule.moving and (wanted != "stand" or toppling):
            self._calm = 0.0
            schedule.start(self.gait, stance, swing)

    def _timing(
        self, ramp: TwistRamp, measured: complex, extra_lift: float, state: State, config: Config
    ) -> tuple[float, float]:
        """Stance and swing times."""
        forward = max(abs(ramp.velocity.real), abs(measured.real))
        sideways = abs(measured.imag if ramp.shoved else ramp.velocity.imag)
        sideways += 0.5 * self._half_length * abs(ramp.yaw_rate)
        sweep = FORWARD_SWEEP / (1 + DAMPED_SWEEP * float(state.joint_damping[1]))
        sweep *= max(1 - SLOPE_SHORTENING * math.hypot(*state.ground_normal.tolist()[:2]), 0.25)
        if config.planner.ease_off:
            sweep = min(sweep, SLIPPERY_SWEEP * state.ground_friction)
        urgency = math.hypot(forward / sweep, sideways / SIDEWAYS_SWEEP)
        slowing, stretch = ROUGH_SLOWING * extra_lift, config.gait.period_scale
        stance = self.gait.stance_time * stretch + ROUGH_OVERLAP * slowing
        stance = max(stance / max(urgency * stance, 1.0), MIN_STANCE_TIME)
        swing = self.gait.swing_time * stretch + slowing
        swing = min(swing, max(SIDEWAYS_SWEEP / max(sideways, 1e-6), QUICKEST_SWING))
        slowness = max(self.least_swing / swing, 1.0)
        return slowness * stance, slowness * swing
