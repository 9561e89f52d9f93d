import os
import runpy
import socket
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

# Before NumPy or rclpy load: one BLAS thread, and no ROS traffic beyond this computer.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from pendular_control.ros.middleware import isolate

isolate(os.environ)
_HOME = TemporaryDirectory()  # for ROS's logs and the black box
os.environ["ROS_HOME"] = _HOME.name
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def go1():
    from pendular_control.model.profiles import load_model

    return load_model()


@pytest.fixture(scope="session")
def go2_settings():
    """A Go2 on loopback, in a DDS domain that no robot, ROS graph or other test run is in."""
    with socket.socket(socket.AF_UNIX) as claim:
        for domain in range(215, 233):  # their ports are above Linux's ephemeral range
            with suppress(OSError):
                claim.bind(f"\0pendular test domain {domain}")
                break
        assert claim.getsockname(), "too many test runs at once"
        yield {"robot.model": "go2", "go2.interface": "lo", "go2.domain": domain}


@pytest.fixture(scope="session")
def odd_urdf(tmp_path_factory):
    """A 35 kg robot whose URDF has every habit of a vendor's, and none of the Go1's names."""
    path = tmp_path_factory.mktemp("robot") / "odd one.urdf"
    path.write_text(runpy.run_path(str(Path(__file__).with_name("odd_robot.py")))["urdf"]())
    return path


@pytest.fixture(scope="session")
def odd(odd_urdf):
    from pendular_control import RobotModel

    return RobotModel.from_urdf(odd_urdf)


@pytest.fixture
def resting(go1):
    from pendular_control.model.resting import resting_state

    return resting_state(go1)


@pytest.fixture
def still_sample(go1):
    """Makes noiseless samples of a robot standing still; keywords replace fields."""
    import numpy as np

    from pendular_control import Sensors

    def make(time, **changes):
        fields = {
            "joint_position": go1.home,
            "joint_velocity": np.zeros(12),
            "orientation_xyzw": [0, 0, 0, 1],
            "angular_velocity": np.zeros(3),
            "linear_acceleration": [0, 0, 9.81],
            "foot_force": np.full(4, 31.0),
        }
        return Sensors(time=time, **(fields | changes))

    return make


@pytest.fixture(scope="session")
def small_policy():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("small_policy.py"))))
