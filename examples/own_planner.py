"""A force planner of your own: a PD law on the body, shared among the feet by least squares.

pendular sim --vx 0.5 --set planner.kind=examples/own_planner.py:LeastSquares
"""

import numpy as np
from scipy.spatial.transform import Rotation

from pendular_control import Solution

GRAVITY = np.array([0.0, 0.0, 9.81])
ROWS = np.array([1, 1, 1, 8, 8, 8])  # a newton metre counts as much as eight newtons


class LeastSquares:
    def __init__(self, config, model):
        self.configure(config)

    def configure(self, config):
        self.gains = config.planner  # already sized for this robot

    def plan(self, body, reference):
        gains = self.gains
        acceleration = gains.position_gain * (reference.com[0] - body.com)
        acceleration += gains.velocity_gain * (reference.velocity[0] - body.velocity)
        tilt = body.roll_pitch_yaw - reference.roll_pitch_yaw[0]
        tilt = Rotation.from_euler("z", reference.heading).apply(tilt)
        spin = np.linalg.solve(body.inertia, body.momentum) - (0, 0, reference.yaw_rate)
        moment = -gains.attitude_gain * tilt - gains.spin_gain * spin
        wrench = np.r_[body.mass * (acceleration + GRAVITY), moment]

        # The whole-body controller keeps whatever is asked within the friction cones.
        forces = np.zeros((reference.count, 4, 3))
        for k, (stance, feet) in enumerate(zip(reference.stance, reference.feet, strict=True)):
            if stance.any():
                levers = feet[stance] - (reference.com[k] if k else body.com)
                grasp = np.hstack([np.vstack([np.eye(3), np.cross(np.eye(3), r)]) for r in levers])
                shared = np.linalg.lstsq(ROWS[:, None] * grasp, ROWS * wrench, rcond=None)[0]
                forces[k, stance] = shared.reshape(-1, 3)
        return Solution(forces)
