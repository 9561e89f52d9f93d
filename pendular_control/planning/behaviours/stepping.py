"""Whether to step, in which gait, and how fast."""

from __future__ import annotations

import math
from collections.abc import Mapping

from pendular_control.core.config import Config
from pendular_control.core.seams import Situation
from pendular_control.core.types import State
from pendular_control.model.robot_model import RobotModel
from pendular_control.planning.behaviours.schedule import GaitSchedule
from pendular_control.planning.behaviours.twist import TwistRamp
from pendular_control.planning.gait import Gait

FORWARD_SWEEP = 0.28  # m that a planted foot may travel under the hip
DAMPED_SWEEP = 0.16  # rad/(N m s): stiff joints get shorter steps, which they can swing back
SLOPE_SHORTENING = 1.5  # per unit of the slope's sine, or a leg would run out of reach downhill
SLIPPERY_SWEEP = 2.45  # heights per unit of μ, which keeps a pendular force near its cone
SIDEWAYS_SWEEP = 0.16  # m; more, and the legs would cross
MIN_STANCE_TIME = 0.075  # s
QUICKEST_SWING = 0.135  # s, when going sideways fast
ROUGH_SLOWING = 0.5  # s of swing added for each metre of extra lift
ROUGH_OVERLAP = 1.4  # stance grows by this much more, so that the supports overlap
CALM_SPEED = 0.12  # m/s
CALM_SPIN = 0.4  # rad/s
CALM_TIME = 0.35  # s, about a stride, so that every foot has been set down under its hip
CAPTURE_REACH = 0.67  # half widths; a capture point further from the feet's centre needs steps


class Stepper:
    """Runs the gait schedule. It stops only through a calm trot, and steps when shoved."""

    def __init__(self, model: RobotModel, gait: Gait, reach: float) -> None:
        self.schedule, self.gait = GaitSchedule(gait), gait
        self.least_swing = 0.0  # s that the joints' speed limit allows
        self.slowness = 1.0  # by how much that stretches the stride
        self._model, self._reach = model, reach * model.scale.length
        self._calm = 0.0

    def choose(self, gaits: Mapping[str, Gait], wanted: str, ramp: TwistRamp) -> None:
        """The way to a stand, and out of a shove, is a trot."""
        name = "trot" if ramp.shoved or wanted == "stand" else wanted
        # Legs that are changing their rhythm cannot also brake hard; only the trot has the margin.
        if name == "trot" or not ramp.slowing:
            self.gait = gaits[name]

    def timing(
        self, ramp: TwistRamp, measured: complex, extra_lift: float, state: State, config: Config
    ) -> tuple[float, float]:
        """Stance and swing times. `measured` is the velocity in the heading frame."""
        model, scale = self._model, self._model.scale
        forward = max(abs(ramp.velocity.real), abs(measured.real))
        sideways = abs(measured.imag if ramp.shoved else ramp.velocity.imag)
        sideways += 0.5 * model.half_length * abs(ramp.yaw_rate)
        damping = state.joint_damping.item(1) / (scale.torque * scale.time)
        sweep, side_sweep = FORWARD_SWEEP * self._reach, SIDEWAYS_SWEEP * self._reach
        sweep /= 1 + DAMPED_SWEEP * damping
        sweep *= max(1 - SLOPE_SHORTENING * math.hypot(*state.ground_normal.tolist()[:2]), 0.25)
        if config.planner.ease_off:
            sweep = min(sweep, SLIPPERY_SWEEP * model.drop * state.ground_friction)
        urgency = math.hypot(forward / sweep, sideways / side_sweep)
        slowing, stretch = ROUGH_SLOWING * extra_lift / scale.speed, config.gait.period_scale
        stance = self.gait.stance_time * stretch + ROUGH_OVERLAP * slowing
        stance = max(stance / max(urgency * stance, 1.0), MIN_STANCE_TIME * scale.time)
        swing = self.gait.swing_time * stretch + slowing
        swing = min(swing, max(side_sweep / max(sideways, 1e-6), QUICKEST_SWING * scale.time))
        self.slowness = max(self.least_swing / swing, 1.0)
        return self.slowness * stance, self.slowness * swing

    def advance(
        self,
        now: Situation,
        ramp: TwistRamp,
        measured: complex,
        off_pivot: complex,
        timing: tuple[float, float],
    ) -> None:
        """Start, re-time or halt. `off_pivot` is the centre of mass from where it would balance."""
        schedule, model, standing = self.schedule, self._model, now.command.gait == "stand"
        if schedule.stepping:
            schedule.retime(self.gait, *timing, now.dt)
            spin = abs(now.state.angular_velocity_body.item(2))
            still = abs(measured) < CALM_SPEED * model.scale.speed and spin < CALM_SPIN
            if not standing or abs(ramp.velocity) + abs(ramp.yaw_rate) > 0.05:
                self._calm = 0.0
            else:  # a stride that is never quite still delays the halt, but cannot prevent it
                self._calm += now.dt if still else 0.2 * now.dt
            if self._calm > CALM_TIME * model.scale.time and sum(schedule.swinging) <= 2:
                schedule.halt()
            return
        capture = off_pivot + model.pendulum_time * measured
        toppling = math.hypot(capture.real / model.half_length, capture.imag / model.half_width)
        if not schedule.moving and (not standing or toppling > CAPTURE_REACH):
            self._calm = 0.0
            schedule.start(self.gait, *timing)
