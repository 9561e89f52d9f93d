"""The answer to a shove whose capture point no step can reach: drop, splay the legs, and skid.

A sliding body does not tip while its leading feet are more than μ h ahead of its centre of mass.
So the feet first leave the ground, which also keeps their grip from rolling the trunk, and then go
out towards the capture point as the trunk comes down. Planar vectors are complex numbers, in the
heading frame.
"""

from __future__ import annotations

import math

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.records import Record
from pendular_control.core.reference import JointMotion
from pendular_control.core.types import Array, State
from pendular_control.model.envelope import Envelope
from pendular_control.model.legs import joint_angles
from pendular_control.model.robot_model import RobotModel
from pendular_control.numerics.rotations import matrix_from_roll_pitch_yaw, roll_pitch_yaw
from pendular_control.numerics.vectors import Vec3, vec
from pendular_control.terrain.tuned import tuned, write_tunings


class Skid(Record):
    """From an evolution strategy, over shoves of 18 to 52 N s from any side, at μ 0.8 to 1.5."""

    blow: float = tuned(13.4)  # m/s², more than any stumble gives
    out_of_reach: float = tuned(0.058, "m")  # of the capture point, sideways
    elongation: float = tuned(3.55)  # by how much further it may be ahead or behind
    full_splay: float = tuned(0.33, "m")  # of it, from which the feet go all the way out
    shift: float = tuned(0.033, "m")  # of all feet towards it
    splay: float = tuned(0.192, "m")  # more for a leading foot, and less for a trailing one
    thrust: float = tuned(0.04, "m")  # that a leading leg is longer at first, against the roll
    tuck: float = tuned(0.114, "m")  # of the feet below the hips, while they go out
    crouch: float = tuned(0.235, "m")  # and afterwards
    tuck_time: float = tuned(0.038, "s")
    splay_time: float = tuned(0.15, "s")
    levelling: float = tuned(0.08)  # share of the trunk's tilt that the legs make up for
    recoil: float = tuned(-0.8)  # share of the splay by which they first push the other way


class PushRecovery:
    """Watches for such a shove, and gives the joints' motion until steps can take over."""

    def __init__(self, config: Config, model: RobotModel, limits: Envelope) -> None:
        """`config` is fitted to the robot."""
        self._model, self._limits, self._control = model, limits, config.control
        self._tuning = Skid.new()[0]
        write_tunings(self._tuning, Skid, model.scale)
        self.blow = float(self._tuning.blow)
        self._start = State()

    def _capture(self, state: State, intended: complex = 0j) -> complex:
        x, y, _ = state.com_velocity
        heading = complex(state.rotation[1, 1], -state.rotation[0, 1])
        return (complex(x, y) * abs(heading) / heading - intended) * self._model.pendulum_time

    def _excess(self, capture: complex) -> float:
        t = self._tuning
        return math.hypot(capture.real / t.elongation, capture.imag) / t.out_of_reach

    def begins(self, state: State, intended: complex) -> bool:
        """Call it while a `blow` lasts. `intended` is the velocity that was asked for."""
        self._start = state
        return min(self._excess(self._capture(state, each)) for each in (0j, intended)) > 1

    def is_over(self, state: State) -> bool:
        elapsed, t = state.time - self._start.time, self._tuning
        caught = self._excess(self._capture(state)) < 1.4
        return not 0 <= elapsed < 10 * t.splay_time or (caught and elapsed > t.splay_time)

    def motion(self, state: State) -> JointMotion:
        """The legs point where the robot now slides, so they follow as it turns."""
        t, capture = self._tuning, self._capture(state)
        roll, pitch, _ = roll_pitch_yaw(state.rotation)
        level = matrix_from_roll_pitch_yaw(t.levelling * Vec3(roll, pitch, 0.0))
        way, share = (
            capture / (abs(capture) + 1e-9),
            min(0.5 + abs(capture) / t.full_splay / 2, 1.0),
        )
        standing = self._model.drop
        # When, how far out, how far down, and how much further down for a leading foot.
        phases = (
            (0.4 * t.tuck_time, t.recoil, standing, t.thrust),
            (t.tuck_time, 0.4 * share, t.tuck, 0.0),
            (max(t.splay_time, 1.2 * t.tuck_time), share, t.crouch, 0.0),
        )
        times = np.array([0.0, *(phase[0] for phase in phases)])
        poses = (self._angles(way, level, *phase[1:]) for phase in phases)
        angles = np.array([self._start.joint_position, *poses])
        speeds = np.zeros_like(angles)
        speeds[1:-1] = (angles[2:] - angles[:-2]) / (times[2:] - times[:-2])[:, None]
        kp = np.full_like(angles, self._control.posture_kp)
        kd = np.full_like(angles, 0.6 * self._control.posture_kd)
        return JointMotion(
            self._start.time, times, angles, speeds, kp, kd, state.joint_damping * speeds
        )

    def _angles(self, way: complex, level: Array, out: float, down: float, thrust: float) -> Array:
        model, limits, t = self._model, self._limits, self._tuning
        angles: list[float] = []
        for leg, (x, y, _) in enumerate(model.home_feet):
            leading = min(
                max(math.copysign(0.5, x) * way.real + np.sign(y) * 1.2 * way.imag, -1), 1
            )
            place = complex(x, y) + out * (t.shift + t.splay * leading) * way
            height = model.legs[leg].hip[2] - down - thrust * leading
            foot = np.array([place.real, place.imag, height]) @ level
            ends = vec(limits.planned_lower, 3 * leg), vec(limits.planned_upper, 3 * leg)
            angles.extend(joint_angles(model.legs[leg], vec(foot), *ends))
        return np.array(angles)
