from dataclasses import replace

import numpy as np

from pendular_control import Config
from pendular_control.control.rising import Rising


def test_a_standing_robot_whose_feet_seem_unloaded_is_not_folded_up(go1, resting):
    move = Rising(Config(), go1)
    move.reset(replace(resting, contact=np.full(4, 0.3)))
    assert move.motion.times[-1] < 0.1 and abs(move.motion.position - go1.home).max() < 1e-9
