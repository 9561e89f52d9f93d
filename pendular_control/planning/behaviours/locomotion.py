"""Standing and stepping: the behaviour that follows a `Command`."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.errors import InputError
from pendular_control.core.plan import Plan
from pendular_control.core.records import alone, copy_fields
from pendular_control.core.reference import SPELLS, JointMotion, Reference
from pendular_control.core.seams import Patches, Situation
from pendular_control.core.types import Array, State
from pendular_control.model.envelope import envelope
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import roll_pitch_yaw
from pendular_control.planning.behaviours import footholds, schedule
from pendular_control.planning.behaviours.bracing import Brace
from pendular_control.planning.behaviours.brief import Guide, write_settings
from pendular_control.planning.behaviours.drafting import Found, Memory, draft, finish, follow
from pendular_control.planning.behaviours.sight import Sight
from pendular_control.planning.behaviours.stall import Stall
from pendular_control.planning.behaviours.sway import Sway
from pendular_control.planning.behaviours.touch import Touch
from pendular_control.planning.behaviours.treading import Treading
from pendular_control.planning.gait import gaits_for
from pendular_control.terrain.felt import FeltPlane
from pendular_control.terrain.seen import SeenGround

STRETCHED = 0.93  # share of its length to which a leg may reach out

_RUNNING = ("walk", "pace", "bound", "pronk", "gallop")
_NO_PLAN = Plan()
_PATCH_SHAPES = tuple((4 * SPELLS, *shape) for shape in ((3,), (3,), (2, 2), ()))
_NO_PATCHES = tuple(np.zeros(shape) for shape in _PATCH_SHAPES)


def _checked(patches: Patches) -> tuple[Array, ...]:
    """Kernels do not check their indices, and compile again for other types."""
    arrays = tuple(np.ascontiguousarray(part, float) for part in patches)
    if tuple(part.shape for part in arrays) != _PATCH_SHAPES:
        raise InputError(f"the parts of Patches must have the shapes {_PATCH_SHAPES}")
    return arrays


class Locomotion:
    """Ramps the command, runs the gait, and says where the body and the feet should go.

    On even ground all of that is compiled. Sight, touch, a stall and a brace join in as needed.
    """

    tilt = 0.0

    def __init__(self, config: Config, model: RobotModel) -> None:
        self._model, self._memory = model, Memory.new()
        self._brief = self._memory[0].brief
        # As plain arrays, to which a tuple of all the fields is quickly written.
        self._order = np.asarray(alone(self._brief.order))
        self._guide = np.asarray(alone(self._brief.guide))
        self.sight, self._sighted = Sight(model, alone(self._memory[0].feet.steps)), False
        self._stall: Stall | None = None
        self.configure(config)

    def configure(self, config: Config) -> None:
        self._config = config = fitted(config, self._model)
        self._envelope = envelope(self._model, config.guard)
        self._gaits, self._gait = gaits_for(config, self._model.scale), ""
        write_settings(self._brief, config, self._model, self._envelope)
        copy_fields(self._brief.trot, self._gaits["trot"])
        self.sight.configure(config)

    def reset(self, state: State) -> None:
        model, fresh = self._model, Memory.new()[0]
        fresh.brief = self._brief
        self._memory[0] = fresh
        memory = self._memory[0]
        feet, stepper, carriage = memory.feet, memory.stepper, memory.carriage
        spare = math.sqrt(max((STRETCHED * model.leg_length) ** 2 - model.drop**2, 1e-4))
        reach = min(spare / (footholds.FORWARD_REACH * model.scale.length), 1.0)
        feet.since_hit, feet.since_miss, feet.since_landing[:] = math.inf, math.inf, 1.0
        feet.steps.reach, feet.steps.half_length = reach, model.half_length
        feet.steps.stood = state.foot_position
        carriage.roll, carriage.pitch, memory.ramp.yaw = roll_pitch_yaw(state.rotation)
        memory.ramp.stance_yaw = math.nan
        stepper.gait, stepper.slowness = self._brief.trot, 1.0
        stepper.reach = reach * model.scale.length
        carriage.trunk = state.position[2] - state.ground_point[2]
        carriage.com_above_trunk = state.com[2] - state.position[2]
        schedule.clear(feet.schedule, self._brief.trot)
        self._guide[0], self._feeling = Guide(), False
        self._touch = Touch(model, feet)
        self._treading = Treading(model, feet, self._touch)
        self._sway, self._stall = Sway(model, memory.swayed), None
        self._brace: Brace | None = None
        self.sight.reset()

    def is_over(self, state: State) -> bool:
        return False

    @property
    def notice(self) -> str:
        """Why the robot has stopped or slowed by itself, or an empty string."""
        return self._stall.notice if self._stall else self.sight.notice

    def update(self, now: Situation) -> Reference | JointMotion:
        state, memory = now.state, self._memory
        if self._brace:
            if not self._brace.is_over(state):
                return self._brace.motion(state)
            now = self._step_out_of_a_skid(now)
        if self._stall:
            if instead := self._stall.command(now):
                now = now._replace(command=instead)
            else:
                self._stall = None
        if self._sighted or isinstance(now.terrain, SeenGround):
            now = self._look(now)
        self._write_order(now)
        last = now.plan or _NO_PLAN
        found = follow(memory, state.record, last.record)
        if found or self._feeling:
            self._respond(now, Found(found))
            if self._brace:
                return self._brace.motion(state)
        reference = Reference.blank()
        draft(memory, reference.record, state.record, now.body.record, last.record)
        self._finish(reference, now, last)
        self._sway.add(reference, now, self._config.planner)
        return reference

    def _write_order(self, now: Situation) -> None:
        command = now.command
        if command.gait != self._gait:
            self._gait, name = command.gait, "trot" if command.gait == "stand" else command.gait
            copy_fields(self._brief.wanted, self._gaits[name])
            self._brief.wants_trot = name == "trot"
        self._order[0] = (
            command.vx,
            command.vy,
            command.yaw_rate,
            command.height,
            command.roll,
            command.pitch,
            command.gait == "stand",
            now.dt,
            now.latency,
            now.may_step,
            now.plan is not None,
        )

    def _look(self, now: Situation) -> Situation:
        """Consult the map, if there is one. Among steps and gaps the robot trots, or stands."""
        sight, command = self.sight, now.command
        if not isinstance(now.terrain, SeenGround):
            sight.reset()
            self._guide[0], self._sighted = Guide(), False
            return now
        self._sighted = True
        sight.look(now, now.terrain, now.plan or _NO_PLAN)
        if sight.known or not self._feeling:
            self._guide[0] = sight.guide(self._envelope.foot_speed)
        if sight.blocked and not command.yaw_rate:
            return now._replace(command=replace(command, gait="stand"))
        if sight.broken and command.gait in _RUNNING:
            return now._replace(command=replace(command, gait="trot"))
        return now

    def _respond(self, now: Situation, found: Found) -> None:
        """Begin what the feet's findings call for, and feel the way while the ground is broken."""
        if Found.A_BLOW in found:
            self._brace = Brace(self._config, self._model, self._envelope, now.state)
        if found & (Found.NO_HEADWAY | Found.TOO_HIGH) and not self._stall:
            self._stall = Stall(now, self._model.scale, Found.TOO_HIGH in found)
        self._feeling, guide = Found.BROKEN_GROUND in found, Guide()
        if self._feeling:
            guide = self._touch.look(now, self._memory[0].carriage.trunk, self._envelope.foot_speed)
            guide = guide._replace(top_speed=min(guide.top_speed, self.sight.top_speed))
        elif self._sighted:
            guide = self.sight.guide(self._envelope.foot_speed)
        self._guide[0] = guide

    def _step_out_of_a_skid(self, now: Situation) -> Situation:
        self.reset(now.state)
        forward, left, _ = now.state.com_velocity @ now.state.rotation
        ramp = self._memory[0].ramp
        ramp.velocity, ramp.shoved = complex(forward, left), True
        return now._replace(plan=None)

    def _finish(self, reference: Reference, now: Situation, last: Plan) -> None:
        """Put the footholds on the terrain, and shape the swings."""
        records = self._memory, reference.record, now.state.record
        if self._feeling:
            self._treading.place(reference, now)
            finish(*records, _NO_PATCHES)
            self._treading.clear(reference)
        elif self._sighted:
            self.sight.place(reference, now.state, last)
            finish(*records, _NO_PATCHES)
            self.sight.clear(reference)
        elif type(now.terrain) is FeltPlane:  # it has seen nothing, so there is no need to ask
            finish(*records, _NO_PATCHES)
        else:
            points = reference.footholds.reshape(-1, 3)
            finish(*records, _checked(now.terrain.patches(now.state, points, reference.heading)))
