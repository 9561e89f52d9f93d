"""Classes as a user would write them, sound and faulty. Tests name them as `file.py:Class`."""

import numpy as np

from pendular_control import JointCommand, JointMotion, Patches, Solution
from pendular_control.robot.sim.simulator import Simulator


class Part:
    def __init__(self, config, model):
        self.config, self.model = config, model


class Raising(Part):
    def plan(self, *_):
        raise KeyError("no such foot")

    step = residuals = plan


class NotANumber(Part):
    def plan(self, body, reference):
        return Solution(np.full((reference.count, 4, 3), np.nan))

    def residuals(self, prediction, reference):
        return [np.nan]


class Misshapen(Part):
    def plan(self, body, reference):
        return Solution(np.zeros(12))


class Bow(Part):
    """Dips the shoulders once."""

    tilt = 0.0

    def reset(self, state):
        poses = np.array([state.joint_position] * 3)
        poses[1, :6] += np.tile([0, 0.3, -0.6], 2)
        ones = np.ones((3, 12))
        self.motion = JointMotion(
            state.time, np.array([0, 0.6, 1.2]), poses, 0 * ones, 70 * ones, 2 * ones, 0 * ones
        )

    def update(self, now):
        return self.motion

    def is_over(self, state):
        return state.time > self.motion.start + 1.2


class Lanes(Part):
    """Safe ground is only on two lines, 16 cm either side of the x axis."""

    def height(self, state, points):
        return np.zeros(len(points))

    def patches(self, state, points, heading):
        count = len(points)
        centres = np.c_[points[:, 0], np.copysign(0.16, points[:, 1]), np.zeros(count)]
        room = np.tile([[-1.0, 1.0], [0, 0]], (count, 1, 1))
        return Patches(centres, np.tile([0, 0, 1], (count, 1)), room, np.ones(count))


class Statue(Part):
    def step(self, sensors, command):
        return JointCommand(
            sensors.time, self.model.home, kp=np.full(12, 80.0), kd=np.full(12, 2.0)
        )


class Hardware:
    """A robot that offers nothing beyond its sensors and motors."""

    def __init__(self, config, model):
        self._world = Simulator(config, model)
        self.sense, self.step, self.close = self._world.sense, self._world.step, self._world.close


class OwnSimulator(Hardware):
    def truth(self):
        return self._world.truth()
