"""The simulator as the Gymnasium environment `Pendular-v0`."""

from __future__ import annotations

import math
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pendular_control.control.command_limits import limited
from pendular_control.controller import Controller
from pendular_control.core.config import Config, all_settings
from pendular_control.core.config_file import load_config, read_preset
from pendular_control.core.errors import InputError
from pendular_control.core.types import Array, Command, Mode
from pendular_control.learning.episode import Episode
from pendular_control.learning.policy_file import PolicyFile, read_policy
from pendular_control.model.fitting import fitted
from pendular_control.model.profiles import model_of
from pendular_control.robot.backends import as_simulation, build_backend, in_mujoco
from pendular_control.robot.guard import Guard
from pendular_control.robot.sim.camera import Camera
from pendular_control.studies.trial import Observer, seeing, ticks

ACTIONS = ("joints", "command")
# What `reset` draws from. Speeds and lengths are a Go1's.
COMMANDS = ((-0.5, -0.3, -1.0), (1.0, 0.3, 1.0))  # the least and the most vx, vy and yaw rate
GROUNDS = {"sim.slope_deg": 15.0, "sim.stair_rise": 0.08, "sim.rubble_height": 0.06}  # the most
FRICTION = (0.4, 1.0)
DISTANCE = 0.5  # m, the most by which the terrain is moved away
SHOVE = 0.2  # m/s that the first shove may give along each level axis
TOLERANCE = 0.5  # m/s or rad/s of error at which a reward has fallen to 1/e
RISING_TIME = 15.0  # s; more than the slowest rise
_ANY_GROUND = {*GROUNDS, "sim.scene", "sim.gap", "sim.stone"}
Observation = NDArray[np.float32]


class PendularEnv(gymnasium.Env[Observation, Any]):
    """The robot stands behind the guard, and is to follow a velocity. docs/learning.md has more."""

    def __init__(
        self,
        action: str = "joints",
        config: Config | str | PathLike[str] | None = None,
        policy: PolicyFile | str | PathLike[str] | None = None,
        render_mode: None = None,
    ) -> None:
        if action not in ACTIONS:
            raise InputError(f"action must be one of {', '.join(ACTIONS)}, not {action!r}")
        if render_mode is not None:
            raise InputError("Pendular-v0 does not render; film a policy with pendular sim --video")
        config = load_config(config) if isinstance(config, (str, PathLike)) else config or Config()
        self._robot = robot = model_of(config)
        policy = policy or config.robot.policy or PolicyFile.usual(robot)
        self.policy = policy if isinstance(policy, PolicyFile) else read_policy(policy, robot)
        self._by_joints = action == "joints"
        self._config = config.with_values({"robot.policy": ""})  # it is yet to be trained
        self._limits = limits = fitted(config, robot).command
        if self._by_joints:
            order = [robot.joint_names.index(name) for name in self.policy.joints]
            ends = np.array((robot.lower, robot.upper))[:, order] - self.policy.home
            bounds = np.sort(ends / self.policy.action_scale, axis=0)
        else:
            most = np.array((limits.max_forward, limits.max_sideways, limits.max_yaw_rate))
            bounds = np.array(((-limits.max_backward, *-most[1:]), most))
        self.action_space = gymnasium.spaces.Box(*bounds.astype(np.float32))
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (self.policy.size,))
        self.simulator: Any = None  # of the present episode

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draw a world and a command, and stand up. `options["command"]` replaces the latter."""
        super().reset(seed=seed)
        rng, robot, scale = self.np_random, self._robot, self._robot.scale
        config = self._config.updated(self._draw_settings())
        drawn = rng.uniform(*COMMANDS) * (scale.speed, scale.speed, 1 / scale.time)
        self._goal = self._walk(_finite((options or {}).get("command", drawn), 3, "a command"))
        self._command, self._order = Command(), Command(gait="stand")
        self.close()
        self.simulator = world = as_simulation(build_backend(config, robot), config, robot)
        sees = world.settings.has_camera and not self._by_joints
        self._controller = Controller(config, robot, ready_for=["scans"] * sees)
        self._observers: list[Observer] = []
        if sees:
            self._observers.append(seeing(Camera(in_mujoco(world, "sim.camera"), config)))
        guard = Guard(config, robot)
        self._ticks = ticks(world, self._controller, guard, lambda _: self._order, 0.0, None)
        while self._controller.mode != Mode.STANDING:
            self._tick = next(self._ticks)
            if self._tick.fault or world.elapsed > RISING_TIME:
                raise InputError(f"the robot cannot stand with these settings: {self._tick.fault}")
        world.push(world.mass * scale.speed * SHOVE * rng.uniform((-1, -1, 0), (1, 1, 0)))
        self._episode = Episode(self.policy, robot)
        return self._episode.observe(self._controller.state, self._command).copy(), self._info()

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Run for one period of the policy."""
        controller, episode, equivalents = self._controller, self._episode, []
        if self._by_joints:
            episode.last_action = _finite(action, 12, "an action")
            controller.follow(episode.plan(controller.state, self._command))
        else:
            self._order = self._walk(_finite(action, 3, "an action"))
        while True:
            self._tick = tick = next(self._ticks)
            for observer in self._observers:
                observer(tick)
            if not self._by_joints:
                equivalents.append(episode.equivalent(controller.state, tick.output))
            if tick.fell or episode.due(controller.state.time):
                break
        if equivalents:
            episode.last_action = np.mean(equivalents, axis=0)
        info, asked = self._info(), self._command
        miss = (info["velocity"] - (asked.vx, asked.vy, asked.yaw_rate)) / TOLERANCE
        reward = math.exp(-miss[:2] @ miss[:2]) + 0.5 * math.exp(-(miss[2] ** 2))
        self._command = limited(self._goal, asked, self._limits, 1 / self.policy.rate)
        observation = episode.observe(controller.state, self._command).copy()
        return observation, 0.0 if tick.fell else reward, tick.fell, False, info

    def close(self) -> None:
        if self.simulator:
            self.simulator.close()
            self.simulator = None

    def _walk(self, velocity: Array) -> Command:
        vx, vy, yaw_rate = velocity.tolist()
        return Command(vx, vy, yaw_rate, self._config.planner.gait)

    def _info(self) -> dict[str, Any]:
        truth = self._tick.truth
        forward, left, _ = truth.velocity @ truth.rotation
        return {
            "position": truth.position,
            "velocity": np.array((forward, left, truth.angular_velocity_body[2])),
            "power": float(np.maximum(truth.joint_torque * truth.joint_velocity, 0).sum()),
            "fault": self._tick.fault,
        }

    def _draw_settings(self) -> dict[str, object]:
        """Each flaw lies between a new robot's and a worn one's. What the user has set stays."""
        rng, scale, settings = self.np_random, self._robot.scale, all_settings()
        chosen = self._config.chosen().keys() - {"sim.seed"}
        drawn: dict[str, object] = {
            "sim.seed": int(rng.integers(2**31)),
            "sim.start_yaw": rng.uniform(-math.pi, math.pi),
            "sim.terrain_shift": rng.uniform(0, DISTANCE * scale.length),
        }
        ground = [None, *GROUNDS][rng.integers(1 + len(GROUNDS))]
        severity, friction = rng.random(), rng.uniform(*FRICTION)
        if self._config.sim.scene != "slippery":
            drawn["sim.friction"] = friction
        if ground and chosen.isdisjoint(_ANY_GROUND):
            size = scale.length if settings[ground].sized else 1.0
            drawn[ground] = severity * size * GROUNDS[ground]
        for key, worn in read_preset("worn").items():
            new, wear = settings[key].default, rng.random()
            if isinstance(worn, float) and isinstance(new, float):
                drawn[key] = new + wear * (worn - new)
            else:
                drawn[key] = worn if wear > 0.5 else new
        return {key: value for key, value in drawn.items() if key not in chosen}


def _finite(given: ArrayLike, size: int, what: str) -> Array:
    values = np.array(given, dtype=float)
    if values.shape != (size,) or not np.isfinite(values).all():
        raise InputError(f"{what} must be {size} finite numbers, not {given!r}")
    return values
