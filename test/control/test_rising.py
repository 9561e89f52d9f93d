from dataclasses import replace

import numpy as np

from pendular_control import Config
from pendular_control.control.rising import Rising
from pendular_control.numerics.rotations import matrix_from_xyzw


def test_a_standing_robot_whose_feet_seem_unloaded_is_not_folded_up(go1, resting):
    move = Rising(Config(), go1)
    move.reset(replace(resting, contact=np.full(4, 0.3)))
    assert move.motion.times[-1] < 0.1 and abs(move.motion.position - go1.home).max() < 1e-9


def test_a_robot_that_stands_on_a_slope_is_not_folded_up(go1, resting):
    tilt = matrix_from_xyzw(np.array([0.0, np.sin(0.2), 0.0, np.cos(0.2)]))
    feet = resting.position + (resting.foot_position - resting.position) @ tilt.T
    move = Rising(Config(), go1)
    move.reset(replace(resting, rotation=tilt, foot_position=feet))
    assert move.motion.times[-1] < 0.1
