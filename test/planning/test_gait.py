import math
from itertools import product

import numpy as np
import pytest

from pendular_control import Command, Controller, InputError, load_config
from pendular_control.core.records import copy_fields
from pendular_control.core.scale import Scale
from pendular_control.numerics.compiled import copy_into, kernel
from pendular_control.planning.gait import GAIT_TABLE, gaits_for
from pendular_control.planning.locomotion import gait_schedule
from pendular_control.planning.locomotion.parameters import GaitPattern

DT = 0.002


def record_of(gait):
    cell = GaitPattern.new()
    copy_fields(cell[0], gait)
    return cell[0]


@kernel
def _step(cell, pattern, rows):
    schedule, gait = cell[0], pattern[0]
    for tick in range(len(rows)):
        gait_schedule.advance(schedule, DT)
        gait_schedule.retime(schedule, gait, gait.stance_time, gait.swing_time, DT)
        copy_into(rows[tick], schedule.swinging)


def run(schedule, gait, seconds):
    rows = np.zeros((round(seconds / DT), 4))
    _step(schedule.base, record_of(gait).base, rows)
    return (rows > 0).tolist()


def started(gait):
    schedule = gait_schedule.Schedule.new()[0]
    gait_schedule.start(schedule, record_of(gait), gait.stance_time, gait.swing_time)
    return schedule


def spells(schedule):
    starts, ends = np.zeros((2, 4, 3))
    gait_schedule.write_spells(schedule, starts, ends)
    return starts, ends


@pytest.mark.parametrize(("old", "new"), list(product(GAIT_TABLE, repeat=2)))
def test_any_gait_follows_any_other_with_no_clipped_step(old, new):
    old, new = GAIT_TABLE[old], GAIT_TABLE[new]
    for moment in (1.0, 1.09, 1.21):
        schedule = started(old)
        swinging = np.array(run(schedule, old, moment) + run(schedule, new, 4.0), dtype=int)
        period, last = new.stance_time + new.swing_time, []
        for leg in range(4):
            changes = np.diff(swinging[:, leg])
            lengths = DT * np.diff(np.flatnonzero(changes))
            assert lengths.min() > 0.07 and lengths.max() < 0.6
            last.append(DT * np.flatnonzero(changes < 0)[-1] / period - new.offsets[leg])
        assert max(abs(math.remainder(phase - last[0], 1)) for phase in last) < 0.03


def test_a_halt_lets_swings_finish_and_lifts_nothing():
    trot = GAIT_TABLE["trot"]
    schedule = started(trot)
    before = run(schedule, trot, 0.4)[-1]
    gait_schedule.halt(schedule)
    assert any(before) and gait_schedule.is_moving(schedule)
    after = np.array(run(schedule, trot, 1.0))
    assert after.any(axis=0).tolist() == before
    assert not gait_schedule.is_moving(schedule)


def test_waiting_for_one_leg_holds_back_it_and_the_planted_ones():
    trot = GAIT_TABLE["trot"]
    schedule = started(trot)
    assert run(schedule, trot, 0.1)[-1] == [True, False, False, True]
    starts, ends = spells(schedule)
    gait_schedule.land_in(schedule, 0, starts[0, 1] + 0.08)
    new_starts, new_ends = spells(schedule)
    np.testing.assert_allclose(new_starts[[0, 3], 1] - starts[[0, 3], 1], [0.08, 0], atol=1e-9)
    np.testing.assert_allclose(new_ends[1:3, 0] - ends[1:3, 0], 0.08)


def defined(**values):
    config = load_config(overrides={f"gaits.mine.{key}": value for key, value in values.items()})
    return gaits_for(config, Scale())["mine"]


def test_a_gait_from_the_settings_has_each_legs_phase_and_duty():
    gait = defined(phase=[0, 0.3, 0.6, 0], duty=[0.7, 0.5, 0.6, 0], period=0.5)
    planted = ~np.array(run(started(gait), gait, 6.0)[-1000:])
    np.testing.assert_allclose(planted.mean(axis=0), [0.7, 0.5, 0.6, 0], atol=0.01)
    landings = [DT * np.flatnonzero(np.diff(1 * planted[:, leg]) > 0)[0] / 0.5 for leg in range(3)]
    np.testing.assert_allclose((np.array(landings) - landings[0]) % 1, [0, 0.3, 0.6], atol=0.01)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"phase": [0, 0.5, 0.5, 0]}, "gaits.mine.duty is missing"),
        ({"phase": [0, 0.5, 0.5], "duty": 0.5}, "one number or four"),
        ({"phase": 0, "duty": [0.5, 0, 0, 0]}, "holds 3 legs up"),
        ({"phase": 0, "dutty": 0.5}, "nearest is gaits.mine.duty"),
    ],
)
def test_a_bad_gait_is_refused_by_its_key(values, words):
    with pytest.raises(InputError, match=words):
        defined(**values)


def test_a_gait_that_only_other_settings_define_is_an_error(still_sample):
    defined(phase=0, duty=0.5)
    with pytest.raises(InputError, match=r"'mine' is not one of .*trot"):
        Controller().step(still_sample(0.0), Command(gait="mine"))
