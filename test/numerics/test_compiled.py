import gc
import json
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from pendular_control.numerics import kernel_cache
from pendular_control.numerics.compiled import inner, kernel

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
    """From a process of its own, since Numba reads its switches as it loads."""
    words = [sys.executable, "-c", TROT + script]
    result = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.slow
def test_uncompiled_the_kernels_give_the_same_steps():
    script = "trot(150); print(simulator.data.qpos.tolist())"
    assert printed(script, NUMBA_DISABLE_JIT="1") == pytest.approx(printed(script), abs=1e-6)


@pytest.mark.slow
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


@inner
def divide(a, b):
    return a / b


def test_a_division_by_zero_gives_infinity_or_nan(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "cache_root", lambda: tmp_path)
    compiled = kernel(lambda a, b: divide(a, b))
    assert compiled(1.0, 0.0) == np.inf and np.isnan(compiled(0.0, 0.0))


def test_a_failed_compile_names_the_cause_and_leaves_python_and_numba_as_they_were():
    before = gc.isenabled(), numba.config.CACHE_DIR
    with pytest.raises(numba.TypingError, match="shpae"):
        kernel(lambda array: array.shpae)(np.zeros(1))
    assert (gc.isenabled(), numba.config.CACHE_DIR) == before
