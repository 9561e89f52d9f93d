"""Jumps, flips and self-righting in closed loop, judged by the simulator's truth."""

import math

import numpy as np
import pytest

from pendular_control import (
    Command,
    Config,
    Controller,
    InputError,
    Mode,
    RefusedError,
    load_config,
)
from pendular_control.core.skills import OutOfReachError
from pendular_control.robot.guard import Guard
from pendular_control.robot.limits import real_config
from pendular_control.robot.sim.falls import drop
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.studies.trial import run_trial

STAND = Command(gait="stand")


def attempt(skill, config=None, robot="go1", seed=0, **goal):
    changes = {f"skills.{name}": value for name, value in (goal | {"attempt": skill}).items()}
    config = (config or Config()).updated(changes | {"robot.model": robot, "sim.seed": seed})
    result = run_trial(STAND, 9, config, series=True, observers=[lambda tick: not tick.attempting])
    assert not result.fell, result.fault
    return result


class Rig:
    def __init__(self, config=None, **settings):
        config = (config or Config()).updated(settings)
        self.world, self.controller, self.guard = (
            Simulator(config),
            Controller(config),
            Guard(config),
        )

    def run(self, seconds, command=STAND, until=lambda: False):
        world = self.world
        for _ in range(round(seconds / 0.002)):
            sensors = world.sense()
            self.output = self.controller.step(sensors, command)
            self.guard.submit(self.output, world.time)
            world.step(self.guard.output(sensors, world.time))
            if until():
                break
        return self

    def until_airborne(self):
        return self.run(2, until=lambda: self.world.truth().foot_position[:, 2].min() > 0.1)


@pytest.mark.parametrize(
    ("robot", "goal"),
    [
        ("go1", {"forward": 0.8}),
        ("go1", {"forward": -0.3, "sideways": 0.25, "yaw": -1.5}),
        ("go2", {"forward": 0.5, "yaw": 0.5}),
        ("a1", {"forward": 0.5, "sideways": -0.2}),
    ],
)
def test_a_jump_lands_at_its_goal(robot, goal):
    result = attempt("jump", robot=robot, **goal)
    assert result.figures["landing_error"] < 0.07
    assert result.figures["landing_yaw_error_deg"] < 6
    assert (np.abs(result.series["foot_force"]).sum(axis=(1, 2)) == 0).sum() * 0.002 > 0.2
    assert result.figures["drift_percent"] < 6  # of a metre: the estimate came through the flight


def test_a_go2_keeps_its_nose_off_the_ground_as_it_jumps_backwards():
    attempt("jump", load_config("worn"), "go2", 86, forward=-0.31, height=0.32)


def test_a_loaded_hop_reaches_its_height():
    result = attempt("jump", Config().updated({"sim.payload": 2}), height=0.3)
    assert result.figures["climbed"] == pytest.approx(0.3, abs=0.03)


def test_it_lands_on_a_step():
    rig = Rig(**{"sim.stair_rise": 0.2})
    model = rig.world.model
    lowest, *others = np.flatnonzero(model.geom_bodyid == 0)[1:]
    model.geom_contype[others] = model.geom_conaffinity[others] = 0
    rig.world.data.qpos[0] = model.geom_pos[lowest, 0] - model.geom_size[lowest, 0] - 0.4
    rig.run(1).controller.jump(forward=0.75, up=0.2)
    rig.run(2.4)
    assert rig.controller.mode == Mode.STANDING
    assert rig.world.truth().foot_position[:, 2] == pytest.approx(0.21, abs=0.015)
    assert rig.controller.state.ground_point[2] == pytest.approx(0.22, abs=0.06)


@pytest.mark.parametrize(("forward", "edge", "miss"), [(0.8, 0.27, 0.1), (0.6, 0.3, 0.2)])
def test_a_worn_robot_lands_from_a_box_even_if_its_hind_legs_strike_the_edge(
    forward, edge, miss, tmp_path
):
    scene = tmp_path / "box.xml"
    box = f'<geom type="box" pos="{edge - 1} 0 0.125" size="1 1 0.125"/>'
    scene.write_text(f"<mujoco><worldbody>{box}</worldbody></mujoco>")
    config = load_config("worn").updated({"sim.scene": str(scene)})
    assert attempt("jump", config, forward=forward, up=-0.25).figures["landing_error"] < miss


@pytest.mark.parametrize(
    ("robot", "seed", "goal"),
    [
        ("go2", 1, {"forward": 0.05, "sideways": 0.4, "yaw": 2.0}),
        ("a1", 23, {"forward": 0.72, "sideways": 0.1, "yaw": 0.9}),
    ],
)
def test_a_worn_robot_takes_no_friction_in_its_legs_for_the_ground(robot, seed, goal):
    rig = Rig(load_config("worn"), **{"robot.model": robot, "sim.seed": seed}).run(1.5)
    rig.controller.jump(**goal)
    rig.until_airborne().run(1, until=lambda: not rig.controller.plan.direct)
    assert rig.world.truth().foot_position[:, 2].min() < 0.03
    assert rig.run(1.2).controller.mode == Mode.STANDING and not rig.world.has_fallen()


@pytest.mark.parametrize("seed", [0, 3, 4, 26])
def test_a_worn_robot_lands_its_flip(seed):
    result = attempt("flip", load_config("worn"), seed=seed)
    pitched = result.series["angular_velocity_body"][:, 1].sum() * 0.002
    assert pitched == pytest.approx(-math.tau, abs=0.4)


@pytest.mark.parametrize("kick", [(0.6, 0, 0), (0, 1, 0), (0, -1, 0)])
def test_the_legs_mend_a_flip_that_is_disturbed_in_flight(kick):
    rig = Rig().run(1)
    rig.controller.flip()
    rig.until_airborne().world.data.qvel[3:6] += kick
    rig.run(1, until=lambda: rig.world.truth().foot_position[:, 2].min() < 0.03)
    assert rig.world.truth().rotation[2, 2] > math.cos(0.7)
    assert rig.run(1.2).controller.mode == Mode.STANDING and not rig.world.has_fallen()


def test_a_flip_is_found_at_every_moment_after_a_jump():
    rig = Rig().run(3)
    controller = rig.controller
    controller.jump(forward=0.6)
    rig.run(0.1).run(4, until=lambda: controller.mode == Mode.STANDING)
    for _ in range(8):
        assert list(controller.planner.prepare(rig.run(0.24).controller.state, None))


def test_a_flip_turns_once_backwards():
    result = attempt("flip")
    pitched = result.series["angular_velocity_body"][:, 1].sum() * 0.002
    assert pitched == pytest.approx(-math.tau, abs=0.25)
    assert result.figures["landing_error"] < 0.1


@pytest.mark.parametrize(("robot", "seed"), [("go1", 0), ("go2", 1), ("a1", 2)])
def test_it_rights_itself_gently(robot, seed):
    result = attempt("recover", robot=robot, seed=seed)
    series = result.series
    assert series["rotation"][450, 2, 2] < 0.3 and series["rotation"][-1, 2, 2] > 0.99
    assert result.figures["skill_time"] < 6
    assert np.abs(series["joint_velocity"][500:]).max() < 15


def test_it_rights_itself_within_the_real_robots_limits():
    assert attempt("recover", real_config({}), seed=3).figures["skill_time"] < 6


def test_righting_gives_up_in_damping():
    rig = Rig()
    drop(rig.world, np.random.default_rng(0))

    def pin():
        rig.world.data.qpos[:7], rig.world.data.qvel[:6] = (0, 0, 1, 0, 1, 0, 0), 0
        return rig.controller.mode == Mode.FAULT

    pin()
    rig.run(0.1).controller.recover()
    rig.run(15, until=pin)
    assert "could not right itself" in rig.controller.fault and rig.world.elapsed > 8
    assert not rig.output.kp.any() and not rig.output.torque.any()


def test_a_goal_out_of_reach_is_refused_with_one_that_works():
    rig = Rig().run(0.6)
    with pytest.raises(OutOfReachError, match=r"nearest goal is forward=") as refusal:
        rig.controller.jump(forward=5)
    nearest = refusal.value.nearest
    assert 0.85 < nearest.forward < 1.3 and nearest.up == nearest.yaw == 0
    assert rig.run(0.5).controller.mode == Mode.STANDING
    assert np.abs(rig.world.truth().joint_velocity).max() < 0.3
    rig.controller.jump(forward=nearest.forward)
    rig.run(2.4, Command(vx=1))  # which a skill ignores
    assert not rig.controller.fault
    assert rig.world.truth().position[0] == pytest.approx(nearest.forward, abs=0.2)


@pytest.mark.parametrize(
    ("settings", "goal", "limit"),
    [
        ({}, {"height": 1}, "motors' speed"),
        ({}, {"forward": 0.6, "up": -1}, "fall that the legs can stop"),
        ({}, {"height": 0.03}, "clear the ground"),
        ({}, {"up": 0.2}, "step's edge"),
        ({"guard.max_power": 300}, {"height": 0.4}, "guard.max_power"),
        ({"guard.torque_fraction": 0.3}, {"height": 0.4}, "guard.torque_fraction"),
    ],
)
def test_a_refusal_names_the_limit(settings, goal, limit):
    with pytest.raises(RefusedError, match=f"because of .*{limit}"):
        Rig(**settings).run(0.6).controller.jump(**goal)


def test_a_long_turning_jump_that_would_tumble_is_refused_for_one_that_lands():
    with pytest.raises(OutOfReachError) as refusal:
        attempt("jump", robot="a1", forward=0.7, yaw=2)
    nearest = refusal.value.nearest
    assert nearest.forward > 0.55 and nearest.yaw == pytest.approx(2, abs=0.15)
    figures = attempt("jump", robot="a1", forward=nearest.forward, yaw=nearest.yaw).figures
    assert figures["landing_error"] < 0.07 and figures["landing_yaw_error_deg"] < 10


def test_a_skill_is_refused_at_the_wrong_moment():
    rig = Rig()
    controller = rig.controller

    def refused(reason, *skills):
        for skill in skills:
            with pytest.raises(RefusedError, match=reason):
                getattr(controller, skill)()

    refused("standing up", "jump", "flip")
    rig.run(0.5)
    refused("has fallen", "recover")
    for bad in ({"forward": math.nan}, {"yaw": "left"}, {"height": -0.1}, {"up": True}):
        with pytest.raises(InputError, match=next(iter(bad))):
            controller.jump(**bad)
    with pytest.raises(OutOfReachError) as refusal:
        controller.jump(up=0.2)  # there can be no step under its own feet
    assert refusal.value.nearest.forward > 2 * controller.model.half_length
    rig.run(0.2, Command(vx=0.3))
    refused("moving", "jump", "flip", "recover")
    rig.run(3, until=lambda: controller.mode == Mode.STANDING).run(0.3)
    controller.jump()
    refused("jumping", "jump", "flip", "recover")
    rig.until_airborne()
    controller.estop()
    rig.run(0.002)
    assert not rig.output.kp.any() and not rig.output.torque.any() and not rig.output.tilt
    refused("emergency stop", "jump", "flip", "recover")


def test_lie_down_waits_for_the_landing():
    rig = Rig().run(0.6)
    rig.controller.jump(height=0.25)
    rig.until_airborne().controller.lie_down()
    rig.run(0.9)
    assert rig.world.truth().position[2] > 0.24
    assert rig.run(2).controller.mode == Mode.PASSIVE and not rig.guard.fault


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"guard.allow_jumps": False}, "guard.allow_jumps"),
        ({"guard.skill_tilt": 2}, "guard.skill_tilt"),
        ({"guard.max_power": 400}, "guard.max_power"),
    ],
)
def test_the_owners_limits_forbid_a_flip(settings, reason):
    with pytest.raises(RefusedError, match=reason):
        Rig(**settings).run(0.4).controller.flip()


def test_the_real_robot_starts_with_jumps_off():
    assert not real_config({}).guard.allow_jumps
