"""Each check has a process of its own, since Numba reads these switches as it loads."""

import json
import os
import subprocess
import sys

import pytest

TROT = """
import json
from pendular_control import Command, Controller
from pendular_control.robot.sim.simulator import Simulator
simulator, controller = Simulator(), Controller()

def trot(ticks):
    for _ in range(ticks):
        simulator.step(controller.step(simulator.sense(), Command(vx=0.5)))
"""


def printed(script, **environment):
    words = [sys.executable, "-c", TROT + script]
    result = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_uncompiled_the_kernels_give_the_same_steps():
    script = "trot(150); print(simulator.data.qpos.tolist())"
    assert printed(script, NUMBA_DISABLE_JIT="1") == pytest.approx(printed(script), abs=1e-6)


def test_kernels_free_every_array_that_they_make():
    script = """
from numba.core.runtime import rtsys
counts = []
for _ in range(2):
    trot(400)
    counts.append(rtsys.get_allocation_stats())
print([[each.alloc, each.alloc - each.free] for each in counts])
"""
    (made, kept), (made_later, kept_later) = printed(script, NUMBA_NRT_STATS="1")
    assert made_later > made + 1000 and kept_later <= kept + 10
