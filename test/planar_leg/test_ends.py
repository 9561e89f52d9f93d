"""The first and last samples of a motion, periodic or not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pendular_control import InputError
from pendular_control.planar_leg import Motion, human_leg


def error(motion, right):
    return np.abs(human_leg().inverse_dynamics(motion.q, motion.dq, motion.ddq) - right.torque)


@pytest.mark.parametrize("cutoff", [None, 6])
@pytest.mark.parametrize("count", [121, 120, 241], ids=["closed", "open", "two strides"])
def test_a_stride_is_found_to_be_periodic(stride_at, count, cutoff):
    right = stride_at(0.3 + np.arange(count) / 100)
    motion = Motion.from_samples(right.time, right.q, cutoff)
    assert motion.period == pytest.approx(2.4 if count == 241 else 1.2)
    assert not motion.uncertain.any()
    assert error(motion, right).max() < (0.2 if cutoff else 0.01)


def test_a_noisy_stride_is_as_good_at_its_ends_as_between(stride):
    noisy = stride.q + np.random.default_rng(1).normal(0, 0.002, stride.q.shape)
    motion = Motion.from_samples(stride.time, noisy, 6)
    assert motion.period == pytest.approx(1.2)
    assert error(motion, stride)[[0, -1]].max() < error(motion, stride)[10:-10].max()


@pytest.mark.parametrize("rate", [60, 1000])
@pytest.mark.parametrize("start", [0.0, 0.25, 0.7])
def test_open_ends_keep_their_acceleration_and_are_marked(stride_at, start, rate):
    right = stride_at(start + np.arange(0.9 * rate) / rate)
    motion = Motion.from_samples(right.time, right.q, 6)
    assert motion.period is None
    assert error(motion, right).max() < 0.3
    from_end = np.minimum(right.time - start, right.time[-1] - right.time)
    assert motion.uncertain[from_end < 0.16].all()
    assert not motion.uncertain[from_end > 0.17].any()


def test_noisy_open_ends_keep_most_of_their_acceleration(stride_at):
    rng, errors, sizes = np.random.default_rng(0), [], []
    for start in np.arange(24) / 20:
        right = stride_at(start + np.arange(100) / 100)
        motion = Motion.from_samples(right.time, right.q + rng.normal(0, 0.002, (100, 3)), 6)
        errors.append((motion.ddq - right.ddq)[[0, -1]])
        sizes.append(right.ddq[[0, -1]])
    assert np.linalg.norm(errors) < 0.22 * np.linalg.norm(sizes)


@pytest.mark.parametrize("cutoff", [None, 6])
def test_equal_angles_at_the_ends_do_not_make_a_cycle(cutoff):
    time = np.linspace(0, 1, 101)
    there_and_back = np.outer(np.sin(np.pi * time), (0.5, -0.6, 0.2))
    motion = Motion.from_samples(time, there_and_back, cutoff)
    assert motion.period is None
    assert_allclose(motion.ddq, -(np.pi**2) * there_and_back, atol=0.05)


@pytest.mark.parametrize(("speeding_up", "period"), [(0.0, 1.2), (2.0, None)])
def test_the_hip_may_advance_through_a_cycle_but_not_speed_up(stride, speeding_up, period):
    time, bounce = stride.time, 0.02 * np.cos(2 * np.pi * stride.time / 0.6)
    path = np.column_stack([1.3 * time + speeding_up * time**2 / 2, 0.9 + bounce])
    motion = Motion.from_samples(time, stride.q, 8, hip_position=path)
    assert motion.period == pytest.approx(period)
    assert_allclose(motion.hip_position, path, atol=1e-4)
    right = np.column_stack([speeding_up + 0 * time, -((2 * np.pi / 0.6) ** 2) * bounce])
    assert_allclose(motion.hip_acceleration, right, atol=0.02)


def test_a_gap_between_a_measured_strides_ends_is_no_jolt(stride):
    drifting = stride.q + np.outer(stride.time, (0.01, -0.03, 0.01))
    assert_allclose(
        Motion.from_samples(stride.time, drifting, period=1.2).ddq, stride.ddq, atol=0.01
    )
    with pytest.raises(InputError, match="period must be"):
        Motion.from_samples(stride.time, drifting, period=2)


@pytest.mark.parametrize("count", range(3, 16))
def test_the_shortest_records_can_be_filtered(count):
    q = np.random.default_rng(count).uniform(-1, 1, (count, 3))
    assert np.abs(Motion.from_samples(np.arange(count) / 100, q, 30).q).max() < 3


def test_a_window_keeps_the_derivatives_of_the_whole(stride_at):
    right = stride_at(np.arange(100) / 100)
    whole = Motion.from_samples(right.time, right.q, 6)
    part = whole.between(0.3, 0.5)
    assert_allclose(part.ddq, whole.ddq[30:51])
    assert not part.uncertain.any()
    with pytest.raises(InputError, match=r"runs from 0 to 0\.99 s"):
        whole.between(2, 3)


def test_rounded_angles_are_noticed(stride):
    assert not Motion.from_samples(stride.time, stride.q).looks_noisy
    assert Motion.from_samples(stride.time, np.radians(np.degrees(stride.q).round(2))).looks_noisy
