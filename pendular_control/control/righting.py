"""Self-righting: fold the legs, roll onto the belly, and look again. `Rising` does the rest.

It is a `Behaviour`. The whole-body controller runs it itself, so that it needs no planner.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pendular_control.core.config import Config
from pendular_control.core.records import Records
from pendular_control.core.reference import JointMotion
from pendular_control.core.seams import Situation
from pendular_control.core.skills import RIGHTING_TILT
from pendular_control.core.types import Array, State
from pendular_control.model.envelope import envelope
from pendular_control.model.motors import MotorCommand
from pendular_control.model.poses import to_joints
from pendular_control.model.robot_model import RobotModel

# A leg's pose is in radians: its hip outwards, its thigh towards where the knee points, and the
# knee's bend. Times and gains are a Go1's.
FOLDED = (0.0, 1.4, 2.7)
ROLL = (  # the legs of the lower side, those of the upper side, and the seconds to get there
    ((-0.55, 1.5, 2.55), (-0.65, 2.75, 2.15), 0.4),  # the upper knees reach over the back
    ((-0.35, 1.7, 2.65), (0.65, 2.85, 1.55), 0.5),  # they prop the trunk up on its lower hips
    ((0.65, 2.5, 2.1), (0.65, 2.9, 1.65), 0.4),  # the lower legs spread out along the ground
    ((0.65, 2.5, 1.8), (0.7, 2.8, 1.3), 0.35),
    ((-0.2, 2.7, 2.6), (-0.2, 1.05, 1.85), 0.5),  # the upper legs swing over, and tip it
    ((0.2, 1.4, 2.7), FOLDED, 0.45),
)
# A leg that catches on the ground comes free at about its torque over its damping.
GAINS = (50.0, 2.0)  # N m/rad and N m s/rad
EFFORT = 0.6  # share of the rated torque
LIMP = 0.12  # s of damping first, in which a bridge's guard learns of the tilt
FOLDING_SPEED, SHORTEST_FOLD, REST = 4.0, 0.3, 0.1  # rad/s, s and s
STOP_ROOM = 0.1  # rad
UPRIGHT = 0.5  # rad of tilt from which it can rise
ROCKING, SETTLING = 1.2, 0.35  # rad within which it may yet fall onto its belly, and s to wait
ON_ITS_BACK = 0.3  # sine of the roll, within which neither side is the lower
ATTEMPTS = 4


class Righting:
    """Ends on its belly, or else `has_failed` after a few attempts."""

    tilt, effort = RIGHTING_TILT, EFFORT

    def __init__(self, config: Config, model: RobotModel) -> None:
        self._robot, limits = model, envelope(model, config.guard)
        self._lower = np.maximum(limits.planned_lower, model.lower + STOP_ROOM)
        self._upper = np.minimum(limits.planned_upper, model.upper - STOP_ROOM)
        self._left = np.sign(model.home_feet[:, 1])

    def reset(self, state: State) -> None:
        self.has_failed = self._is_upright = self._has_rested = False
        self._attempts, measured, pace = 0, state.joint_position, self._robot.scale.time
        folded = self._pose(FOLDED, FOLDED, 1.0)
        folding = max(np.abs(folded - measured).max() / FOLDING_SPEED, SHORTEST_FOLD) * pace
        steps = (measured, LIMP), (folded, folding), (folded, REST * pace)
        self.motion = self._through(state.time, measured, steps)
        self.motion.kp[:2] = 0.0

    def update(self, now: Situation) -> JointMotion:
        return self.advance(now.state)

    def is_over(self, state: State) -> bool:
        return self._is_upright

    def advance(self, state: State) -> JointMotion:
        """The motion to follow. As each ends, the attitude decides what comes next."""
        if state.time - self.motion.start < self.motion.times[-1]:
            return self.motion
        _, left_up, upright = state.rotation[2]
        self._is_upright = upright > math.cos(UPRIGHT)
        if not (self._is_upright or self._has_rested) and upright > math.cos(ROCKING):
            last, self._has_rested = self.motion.position[-1], True
            self.motion = self._through(
                state.time, last, [(last, SETTLING * self._robot.scale.time)]
            )
            return self.motion
        self._has_rested = False
        self.has_failed = not self._is_upright and self._attempts == ATTEMPTS
        if not (self._is_upright or self.has_failed):
            # From its back it tries each side in turn, since a wall may be in the way of one.
            flat = abs(left_up) < ON_ITS_BACK
            upper = (-1.0) ** self._attempts if flat else math.copysign(1.0, left_up)
            pace = self._robot.scale.time
            steps = [(self._pose(low, high, upper), pace * time) for low, high, time in ROLL]
            self.motion = self._through(state.time, self.motion.position[-1], steps)
            self._attempts += 1
        return self.motion

    def soften(self, command: Records[MotorCommand], state: State) -> None:
        """Scale the gains of a command down, so that no joint is asked for more than `effort`."""
        sent = command[0]
        spring = sent.kp * (sent.position - state.joint_position)
        asked = spring + sent.kd * (sent.velocity - state.joint_velocity)
        share = 1 / np.maximum(np.abs(asked) / (self.effort * self._robot.torque_limit), 1.0)
        sent.kp *= share
        sent.kd *= share

    def _pose(self, low: tuple[float, ...], high: tuple[float, ...], upper: float) -> Array:
        """`upper` is 1 if the left side is the upper one, and −1 if the right is."""
        legs = self._robot.legs
        own = np.where((self._left == upper)[:, None], high, low)
        own *= np.c_[self._left, -legs["bend"], legs["bend"]]
        return np.clip(to_joints(legs, own), self._lower, self._upper)

    def _through(
        self, start: float, first: Array, steps: Sequence[tuple[Array, float]]
    ) -> JointMotion:
        scale, poses = self._robot.scale, np.array([first, *(pose for pose, _ in steps)])
        times, still = np.cumsum([0.0, *(time for _, time in steps)]), np.zeros(poses.shape)
        kp, kd = (still + gain * scale.torque for gain in (GAINS[0], GAINS[1] * scale.time))
        return JointMotion(start, times, poses, still, kp, kd, still)
