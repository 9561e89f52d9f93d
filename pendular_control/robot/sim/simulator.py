"""A robot in MuJoCo, behind a real robot's interface."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from time import perf_counter

import mujoco
import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.constants import LEGS
from pendular_control.core.errors import InputError
from pendular_control.core.records import Records, numbers_of
from pendular_control.core.settings.sim import SCENES
from pendular_control.core.types import Array, JointCommand, Sensors
from pendular_control.model.motors import MotorCommand, as_record
from pendular_control.model.robot_model import RobotModel
from pendular_control.robot.sim.body import BODY_PRIORITY, TRUNK
from pendular_control.robot.sim.drives import build_drives
from pendular_control.robot.sim.scene_file import set_down
from pendular_control.robot.sim.sensing import SensorModel
from pendular_control.robot.sim.world import PHYSICS_STEP, build_model
from pendular_control.robot.simulation import (
    CONTROL_PERIOD,
    FALLEN_TILT,
    PUSH_DURATION,
    Simulation,
    Truth,
)

_SUBSTEPS = round(CONTROL_PERIOD / PHYSICS_STEP)
_STANDING = 0.7  # share of its usual height at which a trunk is taken to be held up by the legs
_LEVEL = 0.5  # upward part of a normal, below which the surface is a wall and not the ground
_SHELL_FRICTION = 0.5  # the most of any part but a foot: plastic or metal, not rubber
_SETTLING_TIME = 0.5  # s in which the feet sink in before the clock starts
_SETTLING_GAINS = (80.0, 4.0)  # N m/rad and N m s/rad, for a Go1


class Simulator(Simulation):
    """Call `sense` and `step` in turn. Equal settings and commands give equal runs."""

    def __init__(self, config: Config | None = None, model: RobotModel | None = None) -> None:
        config = config or Config()
        super().__init__(config, model)
        # Separate streams, so that turning one effect on leaves the others as they were.
        seeds = np.random.SeedSequence(self.settings.seed).spawn(7)
        streams = [np.random.default_rng(seed) for seed in seeds]
        terrain, noise, self._losses, self._shoves, self._lateness, wear, imu = streams
        self.model = build_model(self.description, self.settings, terrain)
        self.data = mujoco.MjData(self.model)
        self.trunk = self.model.body(TRUNK).id
        self.mass = float(self.model.body_subtreemass[self.trunk])  # payload included
        self._feet = np.array([self.model.body(f"{leg}_foot").id for leg in LEGS])
        self._drives = build_drives(self.data, self.description, self.settings, wear)
        self._push_force = self.data.xfrc_applied[self.trunk, :3]
        # A contact between the trunk and the ground is the only pair whose codes add up to 3.
        bodies = self.model.geom_bodyid
        self._fall_codes = 1 * (self.model.body_weldid[bodies] == 0) + 2 * (bodies == self.trunk)
        scene = self.settings.scene
        self._has_walls = self.settings.bumps or scene == "rooms" or scene not in SCENES
        self._sensors = SensorModel(self.data, self.description, self.settings, noise, imu)
        self.configure(config)
        self.reset()

    @property
    def push_force(self) -> Array:
        """The shove that acts on the trunk now, in newtons."""
        return self._push_force.copy()

    def configure(self, config: Config) -> None:
        super().configure(config)
        settings = self.settings
        self._sensors.configure(settings)
        self._delay = round(settings.delay / CONTROL_PERIOD)
        self._push_interval = round(settings.push_period / CONTROL_PERIOD)
        self.model.dof_damping[6:18] = settings.joint_damping
        wear = settings.joint_friction * self.description.torque_limit.min()
        self.model.dof_frictionloss[6:18] = self.description.dry_friction + wear
        shell = self.model.geom_priority == BODY_PRIORITY
        self.model.geom_friction[shell, 0] = min(settings.friction, _SHELL_FRICTION)
        for leg in LEGS:
            self.model.geom(f"{leg}_foot").friction[0] = settings.friction

    def reset(self) -> None:
        """Put the robot back at its start, at rest. The clock runs on."""
        settings, robot, data = self.settings, self.description, self.data
        mujoco.mj_resetData(self.model, data)
        pose = robot.lying if settings.start_lying else robot.home
        data.qpos[3:7] = math.cos(settings.start_yaw / 2), 0, 0, math.sin(settings.start_yaw / 2)
        data.qpos[7:19] = pose
        mujoco.mj_kinematics(self.model, data)
        data.qpos[2] = robot.foot_radius - data.xpos[self._feet, 2].min()
        if settings.scene not in SCENES:
            set_down(self.model, data, self._feet, robot.height, settings.scene)
        kp, kd = np.outer(_SETTLING_GAINS, np.full(12, robot.scale.torque))
        hold = as_record(JointCommand(position=pose, kp=kp, kd=kd * robot.scale.time))
        self._drives.reset()
        self._integrate(hold, round(_SETTLING_TIME / PHYSICS_STEP))
        self._applied = hold
        self._in_flight = deque([(hold, 0)] * self._delay)  # each with its periods of jitter
        self._push_ticks = 0

    def sense(self) -> Sensors:
        """What the robot reports now."""
        return self._sensors.sample(self.time, self._drives)

    def sample_lost(self) -> bool:
        """Whether `sim.dropout` takes this period's sample. Ask once a period."""
        return self.settings.dropout > 0 and self._losses.random() < self.settings.dropout

    def step(self, command: JointCommand) -> None:
        """Send `command`, which reaches the motors after `sim.delay`, and run one period."""
        record = as_record(command)
        if not math.isfinite(numbers_of(record).sum()):
            raise InputError("a joint command needs finite numbers")
        jitter, queue = self.settings.jitter, self._in_flight
        late = round(self._lateness.uniform(0, jitter) / CONTROL_PERIOD) if jitter else 0
        queue.append((record, late))
        while queue and len(queue) > self._delay + queue[0][1]:  # none overtakes another
            self._applied = queue.popleft()[0]
        self._integrate(self._applied, _SUBSTEPS)
        self._ticks += 1
        if self._push_ticks:
            self._push_ticks -= 1
            if not self._push_ticks:
                self._push_force[:] = 0
        if self.settings.push_impulse and self._ticks % self._push_interval == 0:
            angle = self._shoves.uniform(0, 2 * math.pi)
            self.push(self.settings.push_impulse * np.array((math.cos(angle), math.sin(angle), 0)))

    def push(self, impulse: Sequence[float] | Array, duration: float = PUSH_DURATION) -> None:
        """Shove the trunk: `impulse` is x, y, z in N s, in the world frame."""
        vector = np.asarray(impulse, dtype=float)
        if vector.shape != (3,) or not np.isfinite(vector).all() or not 0 < duration < math.inf:
            raise InputError(f"a push needs 3 finite numbers and a duration: {impulse}, {duration}")
        self._push_ticks = max(round(duration / CONTROL_PERIOD), 1)
        self._push_force[:] = vector / (self._push_ticks * CONTROL_PERIOD)

    def truth(self) -> Truth:
        """The exact state, for scoring and display. The controller never sees it."""
        data, trunk = self.data, self.trunk
        mujoco.mj_subtreeVel(self.model, data)
        qpos, qvel = data.qpos[:19].copy(), data.qvel[:18].copy()
        rotation = np.empty(9)
        mujoco.mju_quat2Mat(rotation, qpos[3:7])
        return Truth(
            time=self.time,
            position=qpos[:3],
            orientation_xyzw=qpos.take((4, 5, 6, 3)),
            rotation=rotation.reshape(3, 3),
            velocity=qvel[:3],
            angular_velocity_body=qvel[3:6],
            joint_position=qpos[7:],
            joint_velocity=qvel[6:],
            joint_torque=data.qfrc_applied[6:18].copy(),
            com=data.subtree_com[trunk].copy(),
            com_velocity=data.subtree_linvel[trunk].copy(),
            angular_momentum=data.subtree_angmom[trunk].copy(),
            foot_position=data.xpos.take(self._feet, axis=0),
            foot_force=data.cfrc_ext.take(self._feet, axis=0)[:, 3:],
        )

    def has_fallen(self) -> bool:
        """Whether the trunk leans past 60° or touches the ground, as it may when lying."""
        if self.data.xmat[self.trunk, 8] < math.cos(FALLEN_TILT):
            return True
        if self.settings.bumps:  # the chin of a robot that stands may rest on a riser's edge
            clearance = self.data.qpos[2] - self.data.xpos[self._feet, 2].min()
            if clearance > _STANDING * self.description.height:
                return False
        geoms = self.data.contact.geom
        if self._has_walls:
            geoms = geoms[abs(self.data.contact.frame[:, 2]) > _LEVEL]
        pairs = self._fall_codes[geoms].tolist()
        return any(first + second == 3 for first, second in pairs)

    def _integrate(self, command: Records[MotorCommand], steps: int) -> None:
        for _ in range(steps):
            self._drives.act(command)
            began = perf_counter()
            mujoco.mj_step(self.model, self.data)
            self.physics_time = perf_counter() - began
            self._drives.measure()
