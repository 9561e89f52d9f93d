"""A made-up stride whose derivatives are known exactly, and a way to save it as a file."""

from types import SimpleNamespace

import numpy as np
import pytest

from pendular_control.planar_leg import human_leg, read_trial

PERIOD = 1.2


def _stride(time):
    """Clinical angles in degrees, and the model's angles and torques."""
    rate = 2 * np.pi / PERIOD * np.array([1, 2])
    size, phase = np.array([[21, 4], [22, 13], [6, 8]]), np.array([[0.2, 2.9], [1.7, 4], [4.4, 1]])

    def wave(order):
        angle = rate * time[:, None, None] + phase + order * np.pi / 2
        return (size * rate**order * np.cos(angle)).sum(axis=-1)

    clinical = wave(0) + np.array([9, 28, -1])
    q, dq, ddq = (np.radians(series * (1, -1, 1)) for series in (clinical, wave(1), wave(2)))
    q[:, 2] += np.pi / 2
    torque = human_leg().inverse_dynamics(q, dq, ddq)
    return SimpleNamespace(time=time, clinical=clinical, q=q, dq=dq, ddq=ddq, torque=torque)


@pytest.fixture
def stride_at():
    return _stride


@pytest.fixture
def stride():
    return _stride(np.linspace(0, PERIOD, 121))


@pytest.fixture
def save(tmp_path):
    """Writes a header above columns of numbers. NaN becomes an empty cell."""

    def write(header, *columns, delimiter=",", name="gait.csv", edit=str):
        rows = [delimiter.join(f"{v:.9f}" for v in row) for row in np.column_stack(columns)]
        text = "\n".join([header.replace(",", delimiter), *rows, ""]).replace("nan", "")
        (tmp_path / name).write_text(edit(text), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def torques():
    """The human leg's torques for a file."""

    def of(path, **options):
        trial = read_trial(path, **options)
        motion = trial.motion
        outer = {"hip_acceleration": motion.hip_acceleration, "foot_wrench": trial.foot_wrench}
        return human_leg().torque_split(motion.q, motion.dq, motion.ddq, **outer).total

    return of
