import os
import sys
from dataclasses import replace

import numpy as np
import pytest

from pendular_control import Command, InputError, JointCommand, Mode, State, load_config
from pendular_control.cli.main import main
from pendular_control.learning.episode import Episode
from pendular_control.learning.network import check_policy
from pendular_control.learning.policy_file import PolicyFile, read_policy
from pendular_control.ros.processes import graph_settings
from pendular_control.studies.trial import run_trial

LIMITS = {"command.max_forward": 0.6, "command.acceleration": 2.0}
FL_THIGH = 4  # in the robot's order


def test_the_policy_gets_the_limited_command_and_hands_back_to_lie_down(small_policy, tmp_path):
    config = load_config(overrides={"robot.policy": small_policy.write(tmp_path), **LIMITS})
    plans, modes = {}, []

    def watch(tick):
        controller = tick.controller
        if controller.plan.direct:
            plans[controller.plan.time] = controller.plan.joint_position[0, FL_THIGH]
        if tick.simulator.elapsed > 1.6 and controller.mode == Mode.MOVING:
            controller.lie_down()
        modes.append(controller.mode)
        return controller.mode == Mode.PASSIVE or tick.truth.position[2] < 0.18

    result = run_trial(Command(vx=3), 5, config, observers=[watch])
    times, speeds = np.array(list(plans)), 4 * (np.array(list(plans.values())) - 0.8)
    np.testing.assert_allclose(np.diff(times), 0.02, atol=1e-9)
    assert speeds.max() == pytest.approx(0.6) and speeds[-1] == pytest.approx(0, abs=1e-6)
    assert np.abs(np.diff(speeds)).max() == pytest.approx(2.0 * 0.02, rel=1e-4)
    assert not result.fell and result.figures["time"] < 4
    assert list(dict.fromkeys(modes))[-3:] == [Mode.STANDING, Mode.MOVING, Mode.LYING_DOWN]


def test_any_other_controller_gets_the_limited_command_too(go1):
    class Listener(list):
        def step(self, sensors, command):
            self.append(command.vx)
            return JointCommand(sensors.time, go1.home, kp=np.full(12, 80.0), kd=np.full(12, 2.0))

    run_trial(Command(vx=3), 1.5, load_config(overrides=LIMITS), controller=(heard := Listener()))
    assert max(heard) == 0.6 and np.diff(heard).max() == pytest.approx(2.0 * 0.002)


def test_an_action_that_is_not_finite_is_a_fault(small_policy, tmp_path):
    config = load_config(overrides={"robot.policy": small_policy.write(tmp_path, bias=np.nan)})
    sent = []
    result = run_trial(Command(), 2, config, observers=[lambda tick: sent.append(tick.output)])
    assert "action is not finite" in result.fault and result.figures["time"] < 1.2
    assert np.isfinite([each.position + each.torque for each in sent]).all()
    assert not sent[-1].kp.any()


def test_a_robot_that_is_picked_up_stops_its_policy(small_policy, tmp_path):
    def lift(tick):
        world, truth = tick.simulator, tick.truth
        if world.elapsed > 1.2:
            up = 9.81 + 50 * (0.45 - truth.position[2]) - 10 * truth.velocity[2]
            world.data.xfrc_applied[world.trunk, 2] = world.mass * up
        return tick.controller.mode == Mode.LIFTED

    config = load_config(overrides={"robot.policy": small_policy.write(tmp_path)})
    result = run_trial(Command(), 2.5, config, observers=[lift])
    assert not result.fell and 1.2 < result.figures["time"] < 2


def test_the_observation_is_as_the_file_says(small_policy, tmp_path, go1):
    policy = read_policy(small_policy.write(tmp_path), go1)
    terms = (*policy.observation, ("linear_velocity", np.ones(3)))
    episode = Episode(replace(policy, observation=terms), go1)
    nose_down = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])
    state = State(rotation=nose_down, velocity=np.array([0, 0, -2]), joint_position=np.arange(12))
    joints = np.array([3, 0, 9, 6, 4, 1, 10, 7, 5, 2, 11, 8]) - policy.home
    first = np.r_[1, 0, 0, 2, 4, 1, joints, np.zeros(12), 2, 0, 0]
    np.testing.assert_allclose(episode.observe(state, Command(1, 2, 4)), np.r_[0 * first, first])
    episode.last_action = np.arange(12.0)
    older, newer = episode.observe(state, Command()).reshape(2, -1)
    np.testing.assert_allclose(older, first)
    np.testing.assert_allclose(newer[18:30], np.arange(12))


def test_an_action_past_a_joints_range_keeps_its_torque(small_policy, tmp_path, go1, resting):
    episode = Episode(read_policy(small_policy.write(tmp_path), go1), go1)
    episode.last_action = np.linspace(-9, 9, 12)
    command = JointCommand(
        0.0, *(curve[0] for curve in episode.plan(resting, Command()).curves[1:])
    )
    assert command.torque.any() and (command.position <= go1.command_upper).all()
    np.testing.assert_allclose(episode.equivalent(resting, command), episode.last_action)


def test_a_rate_between_the_samples_is_kept_on_average(go1):
    episode, count = Episode(replace(PolicyFile.usual(go1), rate=60.0), go1), 0
    for time in 1e9 + np.arange(1000) * 0.002:
        if episode.due(time):
            episode.observe(State(time=time), Command())
            count += 1
    assert count == 120


def test_the_nodes_plan_at_a_multiple_of_the_rate(small_policy, tmp_path):
    path = small_policy.write(tmp_path, text=small_policy.TEXT.replace("rate: 50", "rate: 60"))
    assert graph_settings("sim", {"robot.policy": path})["planner.rate"] == 120


def test_a_settings_file_finds_the_policy_beside_itself(tmp_path):
    for name, found in (("a.yaml", str(tmp_path / "a.yaml")), ("''", "")):
        (tmp_path / "set.yaml").write_text(f"/**: {{ros__parameters: {{robot.policy: {name}}}}}")
        assert load_config(tmp_path / "set.yaml").robot.policy == found


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("history: 2", "history: 3", "takes 60 numbers, but the observation has 90"),
        ("term: gravity", "term: height", "line 10: 'height' is not a term"),
        ("FL_hip_joint", "FL_hip", "line 3: 'FL_hip' is not a joint"),
        ("FL_hip_joint", "FR_hip_joint", "FR_hip_joint 2 times, FL_hip_joint 0 times"),
        ("small.onnx", "gone.onnx", "gone.onnx: there is no such file"),
        ("small.onnx", "small.yaml", "cannot be run as ONNX"),
        ("0.8, -1.6", "46, -1.6", "home puts RR_thigh_joint at 46, outside"),
        ("[2, 2, 0.25]", "[2, 2]", "scale of command needs 1 or 3 numbers, not 2"),
        ("kd: 1", "kd: 0,5", "kd must be a number from 0 to 10, not '0,5'"),
        ("kd: 1", "kp: 1", "kp is given twice"),
        ("kd: 1", "", "no value for kd"),
        ("history", "histroy", "'histroy' is not a key"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(small_policy, tmp_path, go1, old, new, message):
    with pytest.raises(InputError, match=message):
        check_policy(small_policy.write(tmp_path, text=small_policy.TEXT.replace(old, new)), go1)


def test_a_wrong_output_or_a_missing_extra_is_refused(small_policy, tmp_path, go1, monkeypatch):
    path = small_policy.write(tmp_path, shape=(60, 24))
    with pytest.raises(InputError, match=r"shape \(1, 12\), not \(1, 24\)"):
        check_policy(path, go1)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r"\[learning\]"):
        check_policy(path, go1)


@pytest.mark.parametrize("words", ["sim", "up", "bench", "sweep --seeds 2 --out out"])
def test_each_command_refuses_before_it_starts(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main([*words.split(), "--policy", "gone.yaml"]) == 2
    assert "gone.yaml: cannot be read" in capsys.readouterr().err and not os.listdir()
