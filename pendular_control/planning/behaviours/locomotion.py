"""Standing and stepping: the behaviour that follows a `Command`."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import GRAVITY
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.records import Cell, layout, new_cell
from pendular_control.core.reference import SPELLS, Reference
from pendular_control.core.seams import Patches, Situation
from pendular_control.core.types import Array, State
from pendular_control.model.envelope import envelope
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import ROBOT, RobotModel
from pendular_control.numerics.compiled import kernel
from pendular_control.numerics.rotations import roll_pitch_yaw
from pendular_control.numerics.vectors import row
from pendular_control.planning.behaviours import footholds
from pendular_control.planning.behaviours.carriage import Carriage
from pendular_control.planning.behaviours.feet import Feet
from pendular_control.planning.behaviours.path import PATH, lay_grid, sample_path
from pendular_control.planning.behaviours.sight import Sight
from pendular_control.planning.behaviours.stepping import Stepper
from pendular_control.planning.behaviours.sway import Sway
from pendular_control.planning.behaviours.twist import SpeedLimits, TwistRamp, limited, trot_kink
from pendular_control.planning.gait import gaits_for
from pendular_control.terrain.felt import FeltPlane
from pendular_control.terrain.seen import SeenGround

CENTRING_RATE = 3.0  # 1/s at which a standing robot moves over its feet
MAX_CENTRING = 0.15  # m/s
KINK_SHARE = 0.6  # of the critical acceleration that the command's ramp may use
STRETCHED = 0.93  # share of its length to which a leg may reach out

_MEMORY = layout(robot=ROBOT, path=PATH, steps=footholds.STEPS)
_RUNNING = ("walk", "pace", "bound", "pronk", "gallop")
_NO_PLAN = Plan()
_PATCH_SHAPES = tuple((4 * SPELLS, *shape) for shape in ((3,), (3,), (2, 2), ()))
_NO_PATCHES = tuple(np.zeros(shape) for shape in _PATCH_SHAPES)


@kernel
def _draft(memory: Cell, out: Cell, last: Cell, mass: float, count: int) -> None:
    """The reference, but for what the terrain says and the swings that follow from that."""
    m, reference = memory[0], out[0]
    lay_grid(reference, m.steps.starts, m.steps.ends, count, m.path.pace)
    sample_path(reference, m.path, mass)
    footholds.place_feet(reference, m.steps, m.path, last[0], m.robot.scale)


@kernel
def _finish(memory: Cell, out: Cell, state: Cell, patches: tuple[Array, ...]) -> None:
    m, reference = memory[0], out[0]
    centres, normals, room, seen = patches
    for k in range(len(seen)):
        leg, spell = divmod(k, SPELLS)
        if seen[k] and (spell > 1 or (spell and not m.steps.pinned[leg])):
            centre = row(centres, k) + m.robot.foot_radius * row(normals, k)
            footholds.move_onto(reference, leg, spell, centre, row(normals, k), room[k])
        elif seen[k]:  # the foot is there already, or a reflex has chosen
            place = row(reference.footholds[leg], spell)
            footholds.move_onto(reference, leg, spell, place, row(normals, k), room[k])
    footholds.shape_swings(reference, m.steps, state[0], m.robot)
    footholds.hold_up(reference, m.steps, m.path, m.robot.scale)


def _checked(patches: Patches) -> tuple[Array, ...]:
    """Kernels do not check their indices, and compile again for other types."""
    arrays = tuple(np.ascontiguousarray(part, float) for part in patches)
    if tuple(part.shape for part in arrays) != _PATCH_SHAPES:
        raise InputError(f"the parts of Patches must have the shapes {_PATCH_SHAPES}")
    return arrays


def _stance_yaw(state: State) -> float:
    """The direction from the rear feet to the front ones."""
    (x0, y0, _), (x1, y1, _), (x2, y2, _), (x3, y3, _) = state.foot_position.tolist()
    return math.atan2(y0 + y1 - y2 - y3, x0 + x1 - x2 - x3)


class Locomotion:
    """Ramps the command, runs the gait, and says where the body and the feet should go."""

    tilt = 0.0

    def __init__(self, config: Config, model: RobotModel) -> None:
        self._model, self._memory = model, new_cell(_MEMORY, robot=model.cell)
        self._path, self._steps = self._memory["path"], self._memory["steps"]
        self._stride, self._stances = self._steps["stride"], self._steps["stances"][0]
        self._starts, self._ends = self._steps["starts"][0], self._steps["ends"][0]
        spare = math.sqrt(max((STRETCHED * model.leg_length) ** 2 - model.drop**2, 1e-4))
        self._reach = min(spare / (footholds.FORWARD_REACH * model.scale.length), 1.0)
        self.sight, self._sighted = Sight(model, self._steps), False
        self.configure(config)

    def configure(self, config: Config) -> None:
        self._config = config = fitted(config, self._model)
        self._envelope = envelope(self._model, config.guard)
        self._limits = SpeedLimits(config.command, self._model.scale, self._envelope.top_speed)
        self._gaits = gaits_for(config, self._model.scale)
        self.sight.configure(config)

    def reset(self, state: State) -> None:
        model, (roll, pitch, yaw) = self._model, roll_pitch_yaw(state.rotation)
        self._steps.view(np.float64)[:] = 0.0
        self._steps["reach"], self._steps["half_length"] = self._reach, model.half_length
        self._ramp = TwistRamp(yaw, model.scale)
        self._stepper = Stepper(model, self._gaits["trot"], self._reach)
        self._carriage = Carriage(model, state, roll, pitch)
        self._feet = Feet(state, self._steps, model.scale)
        self.sight.reset()
        self._sway = Sway(model)

    def is_over(self, state: State) -> bool:
        return False

    def update(self, now: Situation) -> Reference:
        config, feet, ramp, state = self._config, self._feet, self._ramp, now.state
        stepper, schedule, planner = self._stepper, self._stepper.schedule, config.planner
        now = self._look(now)
        feet.foot_speed, feet.sees = self._envelope.foot_speed, self.sight.known
        feet.follow(now, schedule, config.gait.reflexes and not ramp.shoved, abs(ramp.velocity))
        yaw = self._intend(now)
        self._starts[:], self._ends[:] = schedule.spells()
        self._stances[:] = stepper.gait.stances
        self._stride[0] = (
            schedule.stance_time,
            config.gait.stance_width * stepper.gait.width / 2,
            config.gait.swing_height + feet.extra_lift,
            feet.steepness,
            planner.choose_footholds and planner.kind != "instant",
            state.ground_friction,
            feet.cone_axis(state.ground_normal),
        )
        reference = Reference.blank()
        reference.moving = schedule.moving
        reference.twist[:] = ramp.velocity.real, ramp.velocity.imag, ramp.yaw_rate
        last = now.plan or _NO_PLAN
        _draft(self._memory, reference.cell, last.cell, state.mass, planner.horizon)
        if self._sighted:
            self.sight.place(reference, state, last)
            _finish(self._memory, reference.cell, state.cell, _NO_PATCHES)
            self.sight.clear(reference)
        elif type(now.terrain) is FeltPlane:  # it has seen nothing, and asking costs 5% of a plan
            _finish(self._memory, reference.cell, state.cell, _NO_PATCHES)
        else:
            patches = now.terrain.patches(state, reference.footholds.reshape(-1, 3), yaw)
            _finish(self._memory, reference.cell, state.cell, _checked(patches))
        self._sway.add(reference, now, planner)
        return reference

    def _look(self, now: Situation) -> Situation:
        """Consult the map, if there is one. Among steps and gaps the robot trots, or stands."""
        sight, command = self.sight, now.command
        if not isinstance(now.terrain, SeenGround):
            if self._sighted:
                sight.reset()
            self._sighted = False
            return now
        self._sighted = True
        sight.look(now, now.terrain, now.plan or _NO_PLAN)
        if sight.blocked and not command.yaw_rate:
            return now._replace(command=replace(command, gait="stand"))
        if sight.broken and command.gait in _RUNNING:
            return now._replace(command=replace(command, gait="trot"))
        return now

    def _intend(self, now: Situation) -> float:
        """Advance the ramps and the gait, write the path, and return the heading."""
        ramp, stepper, carriage, scale = (
            self._ramp,
            self._stepper,
            self._carriage,
            self._model.scale,
        )
        state, body, dt = now.state, now.body, now.dt
        roll, pitch, yaw = body.roll_pitch_yaw.tolist()
        swayed = self._sway.angles.tolist()
        carriage.trim(roll - swayed[0], pitch - swayed[1], dt)
        to_heading = cmath.rect(1.0, -yaw)
        position, pull = complex(*body.com.tolist()[:2]), complex(*body.pull.tolist()[:2])
        measured = complex(*body.velocity.tolist()[:2]) * to_heading
        x, y, z = state.ground_point.tolist()
        nx, ny, nz = state.ground_normal.tolist()
        slope, off_centre = complex(-nx, -ny) / nz, position - complex(x, y)
        ground = z + (slope.conjugate() * off_centre).real
        sight = self.sight
        if self._sighted:
            ground, slope = sight.ground, sight.slope
        off_pivot = (off_centre + pull * carriage.com_height / GRAVITY) * to_heading

        stepping, lift = stepper.schedule.stepping, self._feet.extra_lift
        self._follow_command(now, measured, yaw)
        if now.may_step:
            stepper.least_swing = self._feet.time_to_lift(self._config.gait.swing_height + lift)
            stepper.choose(self._gaits, now.command.gait, ramp)
            timing = stepper.timing(ramp, measured, lift, state, self._config)
            if sight.broken and not ramp.shoved:
                timing = sight.timing(timing[1], self._envelope.foot_speed)
            stepper.advance(now, ramp, measured, off_pivot, timing)
        carriage.crouch, carriage.terraced = sight.crouch, sight.broken
        carriage.advance(
            now, slope * to_heading, abs(ramp.velocity), lift, stepping, self._config.gait
        )

        ramp.hold_heading(None if stepper.schedule.moving else _stance_yaw(state))
        velocity = ramp.velocity + ramp.trim
        if not stepper.schedule.moving:
            ramp.trim = 0j
            velocity = limited(-CENTRING_RATE / scale.time * off_pivot, MAX_CENTRING * scale.speed)
        self._path[0] = (
            position,
            velocity,
            ramp.acceleration,
            (measured - velocity) / to_heading,
            pull,
            slope,
            ground,
            carriage.com_height,
            yaw,
            ramp.yaw_rate,
            ramp.yaw - yaw,
            *carriage.roll_pitch,
            scale.time,
        )
        return float(yaw)

    def _follow_command(self, now: Situation, measured: complex, yaw: float) -> None:
        config, ramp, friction = self._config, self._ramp, now.state.ground_friction
        goal = 0j, 0.0
        if self._stepper.schedule.stepping and now.command.gait != "stand":
            gait = self._gaits[now.command.gait]
            top_speed = min(self._feet.top_speed / self._stepper.slowness**2, self.sight.top_speed)
            goal = self._limits.goal(now.command, gait, top_speed, friction, abs(ramp.velocity))
        acceleration = config.command.acceleration
        if config.planner.ease_off:
            stance = (
                self._carriage.com_height,
                self._model.half_length,
                config.gait.stance_width / 2,
            )
            acceleration = min(acceleration, KINK_SHARE * trot_kink(friction, *stance))
        ramp.advance(goal[0], measured, acceleration, now.dt)
        ramp.turn(goal, yaw, config.command.yaw_acceleration, now.dt)
