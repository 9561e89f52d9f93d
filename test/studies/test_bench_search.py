import pytest
from hypothesis import given
from hypothesis import strategies as st

from pendular_control.studies.bench.search import Ladder, find_limit

LEVELS = list(range(40))


def search(edges, start):
    tried = []

    def trial(level, seed):
        tried.append((level, seed))
        return {"held": level <= edges[seed], "speed": level + seed / 100}

    return find_limit(trial, LEVELS, start, len(edges)), tried


@given(st.lists(st.integers(-1, 45), min_size=10, max_size=10), st.integers(-5, 50))
def test_the_limit_is_that_of_the_second_weakest_seed_wherever_the_search_starts(edges, start):
    found, tried = search(edges, start)
    second = sorted(edges)[1]
    assert found["limit"] == (None if second < 0 else min(second, 39))
    assert found["capped"] == (second >= 39)
    assert len(tried) == len(set(tried)) == len(found["trials"])


@pytest.mark.parametrize(("start", "most"), [(20, 11), (0, 20), (39, 20)])
def test_a_sharp_edge_takes_few_trials(start, most):
    found, tried = search([20] * 10, start)
    assert len(tried) <= most and found["speed"] == pytest.approx(20.04)


def test_one_seed_must_hold_itself():
    assert [search([edge], 5)[0]["limit"] for edge in (-1, 0, 17)] == [None, 0, 17]


def test_a_ladder_runs_to_the_end_of_the_range():
    assert Ladder(0.1, 0.1, 0.2).levels(0, 0.3) == [0.1, 0.2, 0.3]
    assert Ladder(0.2, -0.05, 0.1).levels(0.02, 2) == [0.2, 0.15, 0.1, 0.05]
