"""Standing and stepping: the behaviour that follows a `Command`."""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.plan import Plan
from pendular_control.core.records import alone, copy_fields
from pendular_control.core.reference import JointMotion, Reference
from pendular_control.core.seams import Situation
from pendular_control.core.types import State
from pendular_control.model.envelope import envelope
from pendular_control.model.fitting import fitted
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import roll_pitch_yaw
from pendular_control.planning.gait import GAIT_TABLE, gaits_for
from pendular_control.planning.locomotion import gait_schedule
from pendular_control.planning.locomotion.momentum_task import MomentumTask
from pendular_control.planning.locomotion.parameters import tallest_step, write_settings
from pendular_control.planning.locomotion.push_recovery import PushRecovery
from pendular_control.planning.locomotion.reference_pass import Memory, make_reference
from pendular_control.planning.locomotion.traversability import Stop
from pendular_control.terrain.ground import BelievedGround

_NO_PLAN = Plan()
_OBSTACLES = {
    Stop.DROP: "a drop, or ground with no foothold,",
    Stop.WALL: "a wall, or a step that is too high,",
    Stop.STEEP: "ground that is too steep for the limit on tilt",
    Stop.STALL: "something that it cannot pass",
}


class Locomotion:
    """Ramps the command, runs the gait, and says where the body and the feet should go."""

    tilt = 0.0

    def __init__(self, config: Config, model: RobotModel, ground: BelievedGround) -> None:
        self._model, self._ground, self._memory = model, ground, Memory.new()
        self._parameters = self._memory[0].parameters
        # As a plain array, to which a tuple of all the fields is quickly written.
        self._request = np.asarray(alone(self._parameters.request))
        self.configure(config)

    def configure(self, config: Config) -> None:
        self._config = config = fitted(config, self._model)
        limits = envelope(self._model, config.guard)
        self._recovery, self._skidding = PushRecovery(config, self._model, limits), False
        self._gaits, self._gait = gaits_for(config, self._model.scale), ""
        write_settings(self._parameters, config, self._model, limits)
        self._ground.belief[0].max_step = tallest_step(self._parameters, config)
        copy_fields(self._parameters.trot, self._gaits["trot"])

    def reset(self, state: State) -> None:
        model, fresh, p = self._model, Memory.new()[0], self._parameters
        fresh.parameters = p
        self._memory[0] = fresh
        self._ground.reset()
        memory = self._memory[0]
        rhythm, base, filtered = memory.rhythm, memory.pose, memory.filtered
        spare = math.sqrt(max((0.93 * model.leg_length) ** 2 - model.drop**2, 1e-4))
        rhythm.gait, rhythm.slowness, rhythm.reach = p.trot, 1.0, min(spare / p.tuning.reach, 1.0)
        memory.contacts.feet["stood"][:] = memory.aims[:] = state.foot_position
        memory.contacts.feet["elapsed"][:] = 1.0
        base.roll, base.pitch, filtered.yaw = roll_pitch_yaw(state.rotation)
        base.floor[:], filtered.stance_yaw = state.ground_point[2], math.nan
        base.trunk = state.position[2] - state.ground_point[2]
        base.com_above_trunk = state.com[2] - state.position[2]
        gait_schedule.clear(memory.contacts.schedule, p.trot)
        self._task = MomentumTask(model, memory.swayed)
        self._skidding, self._velocity = False, state.com_velocity.tolist()

    def is_over(self, state: State) -> bool:
        return False

    @property
    def notice(self) -> str:
        """Why the robot has stopped or slowed by itself, or an empty string."""
        ground, stop = self._ground, Stop(self._memory[0].way.stop)
        if ground.failure:
            return f"stopped: {ground.failure}"
        notices = []
        if stop:
            by = f", by {ground.source}" if ground.source else ""
            notices.append(f"stopped: {_OBSTACLES[stop]} is in the way{by}")
        if self._parameters.request.stale_map:
            problem = ground.map.problem or "it is silent"
            notices.append(f"walking blind, since the camera is of no use: {problem}")
        return "; ".join(notices)

    def update(self, now: Situation) -> Reference | JointMotion:
        state, ground = now.state, self._ground
        if self._skidding and self._recovery.is_over(state):
            now = self._step_out_of_a_skid(now)
        self._skidding = self._skidding or self._is_flung(now)
        if self._skidding:
            return self._recovery.motion(state)
        self._write_request(now, ground.prepare(state))
        reference, last = Reference.blank(), now.plan or _NO_PLAN
        make_reference(
            self._memory,
            ground.belief,
            ground.map.record,
            state.record,
            now.body.record,
            last.record,
            reference.record,
        )
        ground.confirm(state, reference)
        self._task.add(reference, now, self._config.planner)
        return reference

    def _is_flung(self, now: Situation) -> bool:
        before, self._velocity = self._velocity, now.state.com_velocity.tolist()
        change = math.dist(before[:2], self._velocity[:2]) / max(now.dt, 0.005)
        if change < self._recovery.blow or not (now.plan and now.may_step):
            return False
        memory = self._memory[0]
        intended = memory.filtered.velocity * (not memory.filtered.shoved)
        on_even_ground = self._config.gait.reflexes and memory.way.roughness < 1
        return on_even_ground and self._recovery.begins(now.state, intended)

    def _write_request(self, now: Situation, stale_map: bool) -> None:
        command, p = now.command, self._parameters
        if command.gait != self._gait:
            self._gait, name = command.gait, "trot" if command.gait == "stand" else command.gait
            copy_fields(p.wanted, self._gaits[name])
            p.wants_trot, p.may_trot = name == "trot", name in GAIT_TABLE
        self._request[0] = (
            complex(command.vx, command.vy),
            command.yaw_rate,
            command.height,
            command.roll,
            command.pitch,
            command.gait == "stand" or bool(self._ground.failure),
            now.dt,
            now.latency,
            now.may_step,
            now.plan is not None,
            stale_map,
        )

    def _step_out_of_a_skid(self, now: Situation) -> Situation:
        self.reset(now.state)
        forward, left, _ = now.state.com_velocity @ now.state.rotation
        filtered = self._memory[0].filtered
        filtered.velocity, filtered.shoved = complex(forward, left), True
        return now._replace(plan=None)
