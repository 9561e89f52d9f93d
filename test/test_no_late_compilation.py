import subprocess
import sys

import pytest

from pendular_control import Controller
from pendular_control.core.errors import InputError

# In a process of its own, because other tests will have compiled things in this one.
SCRIPT = """
from pendular_control import Command, Controller, load_config
from pendular_control.numerics.compiled import KERNELS
from pendular_control.robot.sim.camera import Camera
from pendular_control.robot.sim.simulator import Simulator
import sys

def compiled():
    return {(key, len(each.signatures)) for key, each in KERNELS.items() if each}

simulator = Simulator(load_config(overrides={"sim.stair_rise": 0.1}))
controller, camera = Controller(), Camera(simulator, load_config())
before, modules = compiled(), set(sys.modules)
for tick in range(2000):
    if tick == 1700:
        controller.configure(load_config(overrides={"qp.solver": "osqp", "guard.max_power": 400}))
    if tick == 1800:
        controller.configure(load_config(overrides={"planner.kind": "instant"}))
    sensors = simulator.sense()
    if 900 < tick < 1600 and (scan := camera.poll(sensors.time)):
        controller.observe(scan)
    if tick > 1900:
        sensors.joint_torque = sensors.orientation_xyzw = sensors.foot_force = None
    simulator.step(controller.step(sensors, Command(vx=1, vy=0, height=0, gait="trot")))
assert len(before) > 15 and compiled() == before, compiled() - before
assert set(sys.modules) == modules, set(sys.modules) - modules
"""

TRIALS = """
from pendular_control import Command, load_config
from pendular_control.controller import EXTRAS
from pendular_control.numerics.compiled import KERNELS
from pendular_control.studies.trial import run_trial

def loaded():
    modules = {k.__module__.removeprefix("pendular_control.") for k in KERNELS if KERNELS[k]}
    return {extra for extra in EXTRAS if any(name.startswith(EXTRAS[extra]) for name in modules)}

def signatures():
    return sum(len(kernel.signatures) for kernel in KERNELS.values() if kernel)

run_trial(Command(vx=0.5), 1.5)
assert loaded() == set(), loaded()
for settings, wanted in [({}, {"jumps"}), ({"sim.camera": True}, {"jumps", "scans"})]:
    counts = set()
    watch = lambda tick: counts.add(signatures())
    run_trial(Command(vx=0.5), 1.5, load_config(overrides=settings), observers=[watch])
    assert loaded() == wanted and len(counts) == 1, (loaded(), counts)
"""


def test_a_trial_compiles_only_what_it_needs_and_that_before_its_first_tick():
    result = subprocess.run([sys.executable, "-c", TRIALS], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_an_unknown_thing_to_be_ready_for_is_refused():
    with pytest.raises(InputError, match="scans and jumps"):
        Controller(ready_for=["camera"])


def test_nothing_compiles_or_is_imported_once_the_robot_moves():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
