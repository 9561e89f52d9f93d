import numpy as np
import pytest

from pendular_control import Command, Config, InputError
from pendular_control.studies import trial
from pendular_control.studies.trial import Push, run_trial
from pendular_control.studies.trial_log import FIGURES


def test_the_figures_describe_the_motion_whatever_the_heading():
    config = Config().updated({"sim.start_yaw": 2.0, "sim.dropout": 0.1})
    result = run_trial(Command(vx=0.4, vy=0.3), 3.5, config, scored=1.5, series=True)
    figures, series = result.figures, result.series
    assert not result.fell and FIGURES.keys() <= figures.keys()
    assert series["time"][[0, -1]] == pytest.approx([0, 3.5])
    np.testing.assert_allclose(series["twist"][-750:].mean(axis=0), (0.4, 0.3, 0), atol=0.06)
    covered = np.linalg.norm((series["position"][-1] - series["position"][-751])[:2])
    assert figures["speed"] == pytest.approx(covered / 1.5, rel=0.02)
    assert figures["velocity_error"] < 0.08
    assert 0.1 < figures["transport_cost"] < 2
    assert 0 < figures["commanded_hdot_per_kg"] < 3 * figures["hdot_per_kg"] < 3


def test_a_short_log_gives_the_same_figures(monkeypatch):
    whole = run_trial(Command(vx=0.5), 1.7, scored=0.5).figures
    monkeypatch.setattr(trial, "KEPT", 0.6)
    short = run_trial(Command(vx=0.5), 1.7, scored=0.5).figures
    assert [short[name] for name in FIGURES] == pytest.approx(
        [whole[name] for name in FIGURES], nan_ok=True
    )


def test_a_fall_is_a_result_and_ends_the_run():
    result = run_trial(Command(), 10, pushes=[Push(1.1, y=300)])
    assert result.fell and 1.1 < result.figures["time"] < 3


def test_an_observer_ends_an_endless_run():
    result = run_trial(Command(), np.inf, observers=[lambda tick: tick.simulator.elapsed > 0.05])
    assert not result.fell and result.figures["time"] == pytest.approx(0.052)


@pytest.mark.parametrize("duration", [0, -1, np.nan])
def test_a_bad_duration_is_refused(duration):
    with pytest.raises(InputError, match="duration"):
        run_trial(Command(), duration)
