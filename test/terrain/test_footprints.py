"""The bounds on the ground's height that follow from where the feet have stood."""

from dataclasses import replace

import numpy as np
import pytest

from pendular_control.core.scale import Scale
from pendular_control.numerics.vectors import Vec3
from pendular_control.terrain import footprints
from pendular_control.terrain.tuned import write_tunings


@pytest.fixture
def walk(resting):
    def over(ground, heading=0.0, stride=0.17, strides=6):
        """The footprints of a trot over z = ground(distance), and how to get a foot's bounds."""
        feet, way = footprints.Footprints.new()[0], np.exp(1j * heading)
        write_tunings(feet, footprints.Footprints, Scale())
        last = np.zeros((4, 3))
        for count in range(strides):
            for leg in (0, 3, 1, 2):
                x = (0.19 if leg < 2 else -0.19) + stride * (count + 0.5 * (leg in (1, 2)))
                place = complex(x, 0.125 * (2 * (leg % 2) - 1)) * way
                last[leg] = place.real, place.imag, ground(x)
                footprints.note_print(feet, leg, Vec3(*last[leg]), True)
        *slope, _ = np.linalg.lstsq(np.c_[last[:, :2], np.ones(4)], last[:, 2])[0]
        state = replace(
            resting, ground_point=last.mean(axis=0), ground_normal=np.r_[slope, -1] * -1
        )
        footprints.summarise(feet, state.record[0], 0.0)

        def ahead_of(leg, distance):
            place = complex(*last[leg, :2]) + distance * way
            return np.subtract(footprints.felt_bounds(feet, place), last[leg, 2])

        return feet, ahead_of

    return over


@pytest.mark.parametrize("gradient", [0.0, 0.5, -0.3])
def test_a_floor_or_a_ramp_leaves_no_doubt(walk, gradient):
    feet, ahead_of = walk(lambda x: gradient * x)
    assert feet.step == 0 and ahead_of(0, 0.2) == pytest.approx([0.2 * gradient] * 2)


@pytest.mark.parametrize("heading", [0.0, 2.0])
@pytest.mark.parametrize("rise", [0.17, -0.15])
def test_stairs_leave_one_riser_of_doubt_and_only_on_their_own_side(walk, rise, heading):
    feet, ahead_of = walk(lambda x: rise * (x // 0.28), heading)
    assert feet.step == pytest.approx(abs(rise), abs=0.01)
    assert ahead_of(1, 0.15) == pytest.approx(sorted([0, rise]), abs=0.015)
    assert ahead_of(1, 0.01) == pytest.approx([0, 0], abs=feet.noise)


def test_steps_are_forgotten_after_three_strides_on_the_level(walk):
    def kerb(x):
        return 0.1 * (x > 0.3)

    assert walk(kerb, strides=4)[0].step > 0.08 and walk(kerb, strides=8)[0].step == 0


@pytest.mark.parametrize(("leg", "beyond"), [(1, 0.1), (0, 0.12 - 0.25j)])
def test_a_step_that_was_struck_counts_until_a_foot_has_measured_it(walk, resting, leg, beyond):
    feet, ahead_of = walk(lambda x: 0.0, strides=3)
    feet.struck = feet.prints[feet.newest[1]].place + 0.05
    footprints.note_surprise(feet, feet.riser, 1 + 0j)
    footprints.summarise(feet, resting.record[0], 0.0)
    assert ahead_of(1, 0.15)[1] == pytest.approx(feet.riser)
    top = feet.struck + beyond
    footprints.note_print(feet, leg, Vec3(top.real, top.imag, 0.06), True)
    footprints.summarise(feet, resting.record[0], 0.0)
    assert 0.04 < feet.step <= 0.06


def test_stepping_in_place_does_not_use_up_the_memory(walk):
    assert walk(lambda x: 0.0, stride=0.005)[0].count == 4
