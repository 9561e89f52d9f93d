"""The planner: one `Plan` from a `State` and a `Command`."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY, LONGEST_GAP
from pendular_control.core.plan import PLAN_INTERVALS, Plan
from pendular_control.core.qp import load_solvers, make_solver
from pendular_control.core.rotations import ground_axes, roll_pitch_yaw
from pendular_control.core.types import Array, Command, ControlStatus, Mode, State
from pendular_control.model.description import go1_description
from pendular_control.model.envelope import envelope
from pendular_control.model.resting import resting_state
from pendular_control.planning.feet import Feet
from pendular_control.planning.footholds import place_feet, stance_pattern
from pendular_control.planning.horizon import HorizonPlanner
from pendular_control.planning.instant import plan_instant
from pendular_control.planning.latency import Predictor
from pendular_control.planning.posture import Posture
from pendular_control.planning.preview import Body, Path, Preview, make_preview
from pendular_control.planning.rigid_body import ANGLES, COM, HDOT, MOMENTUM, VELOCITY
from pendular_control.planning.stepping import Stepper, gait_for
from pendular_control.planning.twist import BRAKING, TwistRamp, clamped_goal, limited, trot_kink

STEP = 0.04  # s, the usual length of an interval of the horizon
MAX_GAP = 0.1  # s; after a longer silence the gait resumes, it does not jump
JITTER = 0.001  # s by which a plan may come early, so that noisy stamps keep the rate
CENTRING_RATE = 3.0  # 1/s at which a standing robot moves over its feet
MAX_CENTRING = 0.15  # m/s
KINK_SHARE = 0.6  # of the critical acceleration that the command's ramp may use
# Holding the trunk still against the legs' swing takes a moment from the ground. Above this α,
# the whole-body controller mostly lets the trunk sway instead, so that α governs the true Ḣ too.
SWAYING_ALPHA = 1500.0
SIDEWAYS_SHARE = 0.6  # of the top speed
TURNING_RADIUS = 0.5  # m: a turn on the spot asks as much of the legs as walking this circle
STAND = Command(gait="stand")


def _within(config: Config, top_speed: float) -> Config:
    """The settings, with the forces and speeds lowered to those that the guard would let pass."""
    command, planner = config.command, config.planner
    return replace(
        config,
        command=replace(
            command,
            max_sideways=min(command.max_sideways, SIDEWAYS_SHARE * top_speed),
            max_yaw_rate=min(command.max_yaw_rate, top_speed / TURNING_RADIUS),
        ),
        planner=replace(planner, max_force=planner.max_force * config.guard.torque_fraction),
    )


def _stance_yaw(state: State) -> float:
    """The direction from the rear feet to the front ones."""
    x, y, _ = (state.foot_position[:2] - state.foot_position[2:]).sum(axis=0).tolist()
    return math.atan2(y, x)


class Planner:
    """Gait, footholds, swings and forces. Failed solves are counted in `failures`."""

    def __init__(self, config: Config | None = None) -> None:
        self._description = go1_description()
        self._half_length = float(self._description.hip_position[0, 0])
        self._warm_up()
        self.configure(config or Config())
        self.reset()

    def configure(self, config: Config) -> None:
        """Use new settings from the next plan on."""
        self._envelope = envelope(self._description, config.guard)
        self._config = config = _within(config, self._envelope.top_speed)
        self._steadiness = SWAYING_ALPHA / (SWAYING_ALPHA + config.planner.alpha)
        self._solver, self._mpc = make_solver(config.qp.solver), HorizonPlanner(config)

    def reset(self) -> None:
        """Forget the gait and the ramps."""
        self.failures = 0
        self._time = -math.inf
        self._running = False

    def due(self, time: float) -> bool:
        """Whether a state with this stamp should be planned from."""
        return not 0 <= time - self._time < 1 / self._config.planner.rate - JITTER

    def update(self, state: State, command: Command, status: ControlStatus) -> Plan | None:
        """A plan that takes effect after `status.latency`; None if there is none to follow."""
        dt, self._time = state.time - self._time, state.time
        if not state.valid or status.mode in (Mode.PASSIVE, Mode.FAULT):
            self._running = False
            return None
        posing = status.mode in (Mode.STANDING_UP, Mode.LIFTED)
        if posing or not (self._running and 0 <= dt <= LONGEST_GAP):
            self._start(state)
            dt = 0.0
        if posing or status.mode == Mode.LYING_DOWN:
            command = STAND
        plan = self._plan(state, command, status, min(dt, MAX_GAP))
        self.failures += plan is None
        return plan

    def _start(self, state: State) -> None:
        roll, pitch, yaw = roll_pitch_yaw(state.rotation).tolist()
        self._running = True
        self._ramp = TwistRamp(yaw)
        self._stepper = Stepper(self._half_length)
        self._posture = Posture(self._description, state, roll, pitch)
        self._feet = Feet(state, self._description.hip_position)
        self._predictor = Predictor()

    def _plan(
        self, state: State, command: Command, status: ControlStatus, dt: float
    ) -> Plan | None:
        config, feet, schedule = self._config, self._feet, self._stepper.schedule
        settings, latency, friction = config.planner, status.latency, state.ground_friction
        body = self._predictor.body(state, latency, self._steadiness, dt)
        careful = config.gait.reflexes and not self._ramp.shoved
        feet.foot_speed = self._envelope.foot_speed
        feet.follow(state, schedule, latency, careful, abs(self._ramp.velocity), dt)
        may_step = status.mode not in (Mode.STANDING_UP, Mode.LIFTED)
        path = self._intend(state, body, command, may_step, dt)

        starts, ends = schedule.spells()
        liftoff, touchdown = ends[:, 0].copy(), starts[:, 1].copy()
        normal = feet.cone_axis(state.ground_normal)
        axes = ground_axes(normal, path.yaw)
        bounds = place_feet(
            path,
            starts,
            liftoff,
            schedule.stance_time,
            self._stance(path),
            axes,
            feet.points,
            feet.pinned,
            settings.choose_footholds and settings.kind == "horizon",
            feet.places,
        )
        preview = make_preview(path, starts, ends, feet.places, body.mass, settings.horizon, STEP)
        if settings.kind == "horizon":
            solved = self._mpc.plan(
                body, preview, axes, path.yaw_rate, friction, feet.places, bounds
            )
        else:
            solved = plan_instant(
                body, preview, axes[2], path.yaw_rate, friction, settings, self._solver
            )
        feet.redraw(liftoff, touchdown, config.gait.swing_height, state, dt)
        if solved is None:
            return None
        return self._publish(state, preview, *solved, axes, liftoff, touchdown, latency)

    def _intend(
        self, state: State, body: Body, command: Command, may_step: bool, dt: float
    ) -> Path:
        """Ramp the command, run the gait, and say where the body should go."""
        config, ramp, stepper, posture = self._config, self._ramp, self._stepper, self._posture
        roll, pitch, yaw = body.roll_pitch_yaw.tolist()
        posture.trim(roll, pitch, dt)
        to_heading = cmath.rect(1.0, -yaw)
        position = complex(body.com[0], body.com[1])
        measured = complex(body.velocity[0], body.velocity[1]) * to_heading
        x, y, z = state.ground_point.tolist()
        nx, ny, nz = state.ground_normal.tolist()
        slope, off_centre = complex(-nx, -ny) / nz, position - complex(x, y)
        ground = z + (slope.conjugate() * off_centre).real
        off_centre *= to_heading
        pull = complex(body.pull[0], body.pull[1])
        off_pivot = off_centre + pull * to_heading * posture.com_height / GRAVITY

        stepping = stepper.schedule.stepping
        goal, yaw_rate = 0j, 0.0
        if stepping and command.gait != "stand":
            gait = gait_for(command.gait)
            goal, yaw_rate = clamped_goal(
                command,
                config.command,
                min(gait.top_speed, self._feet.top_speed, self._envelope.top_speed),
                gait.agility,
                state.ground_friction,
                abs(ramp.velocity),
            )
        limits, acceleration = config.command, config.command.acceleration
        if config.planner.ease_off:
            stance = (posture.com_height, self._half_length, config.gait.stance_width / 2)
            acceleration = min(acceleration, KINK_SHARE * trot_kink(state.ground_friction, *stance))
        ramp.advance(
            goal, yaw_rate, measured, yaw, acceleration, limits.yaw_acceleration, BRAKING, dt
        )
        lift = self._feet.extra_lift
        if may_step:
            stepper.least_swing = self._feet.time_to_lift(config.gait.swing_height + lift)
            stepper.update(command.gait, ramp, measured, off_pivot, lift, state, config, dt)
        speed = abs(ramp.velocity)
        posture.advance(state, command, slope, yaw, speed, lift, stepping, config.gait, dt)

        ramp.hold_heading(None if stepper.schedule.moving else _stance_yaw(state))
        velocity = ramp.velocity + ramp.trim
        if not stepper.schedule.moving:
            ramp.trim = 0j
            velocity = limited(-CENTRING_RATE * off_pivot, MAX_CENTRING)
        return Path(
            position,
            velocity,
            ramp.acceleration,
            (measured - velocity) / to_heading,
            yaw,
            ramp.yaw_rate,
            ramp.yaw - yaw,
            *posture.roll_pitch,
            ground,
            slope,
            posture.com_height,
            pull,
        )

    def _stance(self, path: Path) -> NDArray[np.complex128]:
        """The feet's places about the pivot, in the heading frame."""
        width = self._config.gait.stance_width * self._stepper.gait.width
        return stance_pattern(
            self._half_length * math.cos(path.pitch), width, path.velocity_heading
        )

    def _publish(
        self,
        state: State,
        preview: Preview,
        forces: Array,
        motion: Array,
        axes: Array,
        liftoff: Array,
        touchdown: Array,
        latency: float,
    ) -> Plan:
        feet, ramp, count = self._feet, self._ramp, PLAN_INTERVALS
        knots = motion[: count + 1].transpose(1, 0, 2).copy()
        self._predictor.remember(state.time, preview.times, motion)
        return Plan(
            time=state.time,
            moving=self._stepper.schedule.moving,
            knot_times=preview.times[: count + 1] + latency,
            stance=(preview.spell[:count] >= 0).astype(float),
            feet=preview.feet[:count],
            forces=forces[:count],
            com=knots[COM],
            com_velocity=knots[VELOCITY],
            roll_pitch_yaw=knots[ANGLES],
            angular_momentum=knots[MOMENTUM],
            liftoff=liftoff + latency,
            touchdown=touchdown + latency,
            swing_times=feet.times + latency,
            swing_points=feet.points,
            swing_velocities=feet.velocities,
            hdot=knots[HDOT, 1],
            twist=np.array([ramp.velocity.real, ramp.velocity.imag, ramp.yaw_rate]),
            ground_axes=axes,
            steadiness=self._steadiness,
            friction=state.ground_friction,
        )

    def _warm_up(self) -> None:
        """Compile every kernel of both planners now, not while the robot moves."""
        load_solvers()
        resting = resting_state(self._description)
        # Cones that bind take a path of their own through the planners.
        sliding = replace(resting, com_velocity=np.array([0.8, 0.6, 0.0]), ground_friction=0.2)
        for kind, state in product(("horizon", "instant"), (resting, sliding)):
            self.configure(Config().updated({"planner.kind": kind}))
            self.reset()
            for tick in range(8):
                self.update(replace(state, time=0.01 * tick), Command(), ControlStatus(Mode.MOVING))
