import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from pendular_control import Command, InputError, load_config
from pendular_control.cli.main import main
from pendular_control.learning.policy_file import read_policy
from pendular_control.studies.trial import run_trial

NAME = "pendular_control:Pendular-v0"


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")
@pytest.mark.parametrize("action", ["joints", "command"])
def test_gymnasium_accepts_it(action):
    check_env(gymnasium.make(NAME, action=action).unwrapped)


def test_it_is_found_whichever_is_imported_first():
    for first in ("gymnasium", "pendular_control; import sys; assert 'numpy' not in sys.modules"):
        script = (
            f"import {first}; import pendular_control, gymnasium; gymnasium.spec('Pendular-v0')"
        )
        subprocess.run([sys.executable, "-c", script], check=True)


def test_a_vector_of_them_falls_and_starts_again():
    envs = gymnasium.make_vec(NAME, 2, "sync")
    observations, _ = envs.reset(seed=1)
    assert observations.shape == (2, 48) and (observations[0] != observations[1]).any()
    folded, ends = np.tile(np.float32([0, 1, -1.8]), (2, 4)), []
    for _ in range(60):
        ends.append(envs.step(folded)[2])
    assert np.any(ends, axis=0).all() and not np.logical_and(ends[1:], ends[:-1]).any()


def test_the_seed_draws_all_that_the_settings_leave_open():
    env = gymnasium.make(NAME, config=load_config(overrides={"sim.delay": 0.004})).unwrapped
    drawn = []
    for seed in range(5):
        env.reset(seed=seed)
        drawn.append(env.simulator.settings)
    assert {each.delay for each in drawn} == {0.004}
    for name in ("start_yaw", "friction", "motor_strength"):
        assert len({getattr(each, name) for each in drawn}) == 5
    assert any(each.slope_deg + each.stair_rise + each.rubble_height for each in drawn)
    with pytest.raises(InputError, match="12 finite numbers"):
        env.step(np.full(12, np.nan))


def test_commands_drive_our_controller_and_are_rewarded():
    env = gymnasium.make(
        NAME, action="command", config=load_config(overrides={"sim.scene": "flat"})
    )
    env.reset(seed=0, options={"command": (0.6, 0, 0)})
    steps = [env.step(np.float32([0.6, 0, 0])) for _ in range(80)][-25:]
    assert np.mean([step[4]["velocity"][0] for step in steps]) == pytest.approx(0.6, abs=0.12)
    assert np.mean([step[1] for step in steps]) > 1.3


def test_a_policy_moves_the_same_in_training_as_when_deployed(small_policy, tmp_path, go1):
    path = small_policy.write(tmp_path)
    env = gymnasium.make(NAME, policy=path, config=load_config(overrides={"sim.scene": "flat"}))
    observation, _ = env.reset(seed=0, options={"command": (0.6, 0, 0)})
    for _ in range(50):
        observation = env.step(0.5 * observation[small_policy.NEWEST_VX] * np.eye(12)[4])[0]
    words = ["--policy", path, "--vx=0.6", "--duration=2.02", f"--demonstration={tmp_path}/run.npz"]
    assert main(["sim", *words]) == 0
    deployed = np.load(tmp_path / "run.npz")
    sensed = np.tile(np.repeat([True, False, True, False], [3, 3, 12, 12]), 2)  # with drawn flaws
    assert (abs(observation - deployed["observations"][-1]) < np.where(sensed, 0.1, 1e-6)).all()
    assert observation[40] > 0.08  # the thigh has followed
    np.testing.assert_allclose(deployed["targets"][-1, 4], 0.8 + 0.6 / 4, atol=1e-6)


def test_the_environments_own_file_can_be_read_back(tmp_path, go1):
    policy = gymnasium.make(NAME).unwrapped.policy
    policy.save(tmp_path / "policy.yaml")
    again = read_policy(tmp_path / "policy.yaml", go1)
    np.testing.assert_equal(vars(again), vars(policy) | {"model": tmp_path / "policy.onnx"})


def test_a_demonstrations_targets_give_the_controllers_torques(tmp_path):
    words = ["sim", "--vx=0.5", "--duration=2", "--set=sim.delay=0"]
    assert main([*words, f"--demonstration={tmp_path}/run.npz"]) == 0
    shown, seen = np.load(tmp_path / "run.npz"), []
    config = load_config(overrides={"sim.delay": 0})
    run_trial(Command(vx=0.5), 2, config, observers=[lambda tick: seen.append(tick.truth)])
    assert shown["observations"].shape == (50, 48)
    np.testing.assert_array_equal(shown["observations"][1:, -12:], shown["actions"][:-1])
    q, dq, torque = (
        np.reshape([getattr(truth, name) for truth in seen[start:][:490]], (49, 10, 12)).mean(1)
        for name, start in (("joint_position", 500), ("joint_velocity", 500), ("joint_torque", 501))
    )
    miss = 35 * (shown["targets"][:49] - q) - 0.5 * dq - torque
    assert miss.std() < 0.1 * torque.std()
