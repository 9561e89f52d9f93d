"""The answer to a shove that is too hard to step out of: drop, splay the legs, and skid.

Legs cannot step sideways at 4 m/s. But a sliding body does not tip while its leading feet are more
than μ h ahead of its centre of mass, and the splayed crouch holds that up to a μ of about 1.4.
"""

from __future__ import annotations

import cmath
from typing import NamedTuple

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.reference import JointMotion
from pendular_control.core.types import Array, State
from pendular_control.model.envelope import Envelope
from pendular_control.model.legs import joint_angles
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import matrix_from_roll_pitch_yaw, roll_pitch_yaw, yawed
from pendular_control.numerics.vectors import Vec3, vec


class Pose(NamedTuple):
    """Of each side's feet: m from home in the direction of the skid, and m below the hips."""

    time: float  # s from the start
    leading: tuple[float, float]
    trailing: tuple[float, float]
    ahead: float  # m by which all feet move with a skid that goes forwards or backwards
    prop: float  # m by which the feet at the leading end then reach lower, and the others less low


# These figures are for a Go1. The poses come from a search over shoves of 38 to 56 N s.
POSES = (
    Pose(0.025, (-0.164, 0.291), (0.106, 0.207), -0.09, 0.043),  # a thrust against the roll
    Pose(0.061, (0.064, 0.115), (-0.103, 0.168), 0.05, -0.025),  # a tuck, so that the feet can pass
    Pose(0.138, (0.234, 0.204), (-0.142, 0.192), 0.165, 0.01),  # the splay
)
LEVELLED = 0.19  # share of the trunk's tilt that the legs make up for
GAINS = (1.13, 0.6)  # of `control.posture_kp` and `posture_kd`
SKID_UNTIL = 0.7  # m/s sideways
LONGEST_SKID = 1.5  # s


class Brace:
    """One skid, from `state`. `config` is fitted to the robot."""

    def __init__(self, config: Config, model: RobotModel, limits: Envelope, state: State) -> None:
        self._model, self._limits, self._start = model, limits, state
        gains = np.multiply(GAINS, (config.control.posture_kp, config.control.posture_kd))
        self._gains = [np.full((len(POSES) + 1, 12), gain) for gain in gains]

    def is_over(self, state: State) -> bool:
        scale = self._model.scale
        elapsed = (state.time - self._start.time) / scale.time
        slow = abs(_sliding(state).imag) < SKID_UNTIL * scale.speed
        return elapsed > LONGEST_SKID or (slow and elapsed > POSES[-1].time)

    def motion(self, state: State) -> JointMotion:
        """The legs point where the robot now slides, so they follow as it turns."""
        roll, pitch, _ = roll_pitch_yaw(state.rotation)
        level = matrix_from_roll_pitch_yaw(LEVELLED * Vec3(roll, pitch, 0.0))
        way = cmath.rect(1.0, cmath.phase(_sliding(state)))
        angles = np.array(
            [self._start.joint_position, *(self._angles(p, way, level) for p in POSES)]
        )
        times = np.array([0.0, *(pose.time for pose in POSES)]) * self._model.scale.time
        speeds = np.zeros_like(angles)
        speeds[1:-1] = (angles[2:] - angles[:-2]) / (times[2:] - times[:-2])[:, None]
        kp, kd = self._gains
        return JointMotion(self._start.time, times, angles, speeds, kp, kd, 0 * speeds)

    def _angles(self, pose: Pose, way: complex, level: Array) -> Array:
        model, limits, size = self._model, self._limits, self._model.scale.length
        angles: list[float] = []
        for leg, (x, y, _) in enumerate(model.home_feet):
            out, down = pose.leading if y * way.imag > 0 else pose.trailing
            down += pose.prop * way.real * np.sign(x)
            shift = size * np.array([pose.ahead * way.real, out * way.imag, -down])
            foot = (np.array([x, y, model.legs[leg].hip[2]]) + shift) @ level
            ends = vec(limits.planned_lower, 3 * leg), vec(limits.planned_upper, 3 * leg)
            angles.extend(joint_angles(model.legs[leg], vec(foot), *ends))
        return np.array(angles)


def _sliding(state: State) -> complex:
    """The velocity in the heading frame."""
    forward, left, _ = yawed(vec(state.com_velocity), -roll_pitch_yaw(state.rotation).z)
    return complex(forward, left)
