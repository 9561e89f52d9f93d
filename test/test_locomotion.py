"""The whole controller in closed loop, judged from the simulator's truth."""

import copy

import numpy as np
import pytest

from pendular_control import Command, Controller, Mode, load_config
from pendular_control.numerics.rotations import roll_pitch_yaw
from pendular_control.robot.sim.simulator import Simulator
from pendular_control.studies.trial import Push, run_trial

STAND = Command(gait="stand")


def trial(command, duration=4.0, pushes=(), observers=(), **settings):
    """The figures and the controller at the end of a run that must not fall."""
    config = load_config(overrides={k.replace("__", "."): v for k, v in settings.items()})
    last = {}
    watchers = [lambda tick: last.update(controller=tick.controller), *observers]
    result = run_trial(command, duration, config, pushes=pushes, scored=1.0, observers=watchers)
    assert not result.fell, f"{result.fault} at {result.figures['time']:.2f} s"
    return result.figures, last["controller"]


@pytest.mark.parametrize(
    "command",
    [
        Command(vx=0.5),
        Command(vx=-0.8),
        Command(vy=0.5),
        Command(vx=1.0, yaw_rate=-1.0),
        Command(yaw_rate=3.0),
        Command(vx=0.3, gait="walk"),
        Command(vx=1.0, gait="pace"),
        Command(vx=1.5, gait="bound"),
        Command(vx=0.5, gait="pronk"),
    ],
    ids=lambda c: f"{c.gait} {c.vx} {c.vy} {c.yaw_rate}",
)
def test_it_follows_a_command(command):
    figures, _ = trial(command, sim__start_yaw=3.0, sim__clock_start=1.8e9)
    assert figures["velocity_error"] < 0.06 and figures["yaw_rate_error"] < 0.06
    assert figures["estimate_error"] < 0.04 and figures["failed_solves"] == 0


def test_it_runs_with_a_flight_phase_and_a_wild_command_is_clamped():
    airborne = []

    def watch(tick):
        airborne.append(tick.simulator.truth().foot_force[:, 2].max() < 1)

    figures, controller = trial(Command(vx=100), 5, observers=[watch], command__max_forward=3.7)
    assert controller.plan.twist[0] == pytest.approx(3.7)
    assert figures["speed"] > 3.5 and np.mean(airborne[-500:]) > 0.05


def test_the_instant_planner_trots_for_20_s():
    figures, _ = trial(Command(vx=0.3), 21, planner__kind="instant")
    assert figures["velocity_error"] < 0.05 and figures["tilt_deg"] < 8


@pytest.mark.parametrize("solver", ["daqp", "osqp"])
def test_the_horizon_planner_trots_on_each_solver(solver):
    figures, _ = trial(Command(vx=1.0), 3.5, qp__solver=solver)
    assert figures["velocity_error"] < 0.05 and figures["hdot_per_kg"] < 0.5


@pytest.mark.parametrize(
    ("command", "moment"),
    [
        (Command(vx=3.0), 3.0),
        (Command(vx=1.0, yaw_rate=1.5), 2.07),
        (Command(vx=1.5, gait="bound"), 2.13),
        (Command(vx=0.5, gait="pronk"), 2.2),
        (Command(vx=0.3, gait="walk"), 2.26),
    ],
)
def test_it_can_stop_at_any_speed_and_phase(command, moment):
    figures, controller = trial(lambda t: command if t < moment else STAND, 2 * moment + 0.6)
    assert controller.mode == Mode.STANDING and figures["speed"] < 0.03


def test_gaits_and_settings_change_in_mid_stride():
    gaits = ("pronk", "pace", "bound", "walk", "pronk", "trot")

    def retune(tick):
        if 2.0 < tick.simulator.elapsed < 2.003:
            tick.controller.configure(load_config(overrides={"planner.alpha": 3000}))

    def command(time):
        return Command(vx=0.4, gait=gaits[min(int((time - 1) / 0.63), 5)])

    figures, _ = trial(command, 6, observers=[retune])
    assert figures["velocity_error"] < 0.06


@pytest.mark.parametrize(
    "command",
    [Command(vx=0.5, vy=0.15, yaw_rate=-0.5, gait="pace"), Command(vx=1.0, gait="bound")],
    ids=lambda c: c.gait,
)
def test_the_chosen_footholds_keep_the_legs_apart(command):
    touching = []

    def watch(tick):
        bodies = tick.simulator.model.geom_bodyid[tick.simulator.data.contact.geom]
        touching.append((bodies > 0).all(axis=1).any())

    trial(command, observers=[watch])
    assert not any(touching[-500:])


def test_a_slower_gait_begins_once_the_robot_has_slowed():
    leaps = []

    def watch(tick):
        plan = tick.controller.plan
        if tick.simulator.elapsed > 3 and np.ptp(plan.touchdown) < 0.01:
            leaps.append(plan.twist[0])

    def command(time):
        return Command(vx=2.5) if time < 3 else Command(vx=0.2, gait="pronk")

    trial(command, 6, observers=[watch])
    assert leaps and max(leaps) < 0.45


def test_a_gaits_speed_limit_also_holds_when_it_follows_a_faster_gait():
    figures, _ = trial(lambda t: Command(vx=1.5, gait="trot" if t < 2 else "walk"), 5)
    assert figures["speed"] == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("gait", ["stand", "trot"])
def test_height_and_attitude_can_be_commanded(gait):
    level, _ = trial(Command(gait=gait), 2.5)
    figures, controller = trial(Command(gait=gait, height=-0.04, roll=0.1, pitch=-0.15), 3)
    assert figures["height"] - level["height"] == pytest.approx(-0.04, abs=0.008)
    angles = roll_pitch_yaw(controller.state.rotation)
    np.testing.assert_allclose(angles[:2], [0.1, -0.15], atol=0.03)


@pytest.mark.parametrize(("gait", "x", "y"), [("trot", 0, 30), ("trot", -35, 0), ("stand", 0, -20)])
def test_it_recovers_from_a_shove(gait, x, y):
    figures, controller = trial(Command(gait=gait), 5, pushes=[Push(1.5, x, y)])
    assert figures["speed"] < 0.05 and figures["travelled"] > 0.2
    assert controller.mode == (Mode.STANDING if gait == "stand" else Mode.MOVING)


@pytest.mark.parametrize(
    ("ground", "climbed"), [({"sim__slope_deg": 25}, 0.6), ({"sim__stair_rise": 0.1}, 0.45)]
)
def test_it_climbs_blind(ground, climbed):
    assert trial(Command(vx=0.5), 7, **ground)[0]["climbed"] > climbed


def test_it_learns_payload_damping_and_delay():
    faults = {
        "sim__payload": 6,
        "sim__payload_x": 0.05,
        "sim__joint_damping": 1,
        "sim__delay": 0.02,
    }
    figures, controller = trial(Command(vx=0.6, vy=0.2), **faults)
    state = controller.state
    assert figures["velocity_error"] < 0.06
    assert state.payload == pytest.approx(6, abs=0.8)
    assert state.payload_moment_body[0] == pytest.approx(0.3, abs=0.1)
    np.testing.assert_allclose(state.joint_damping[1:3], 1, atol=0.15)
    assert controller.status.latency == pytest.approx(0.02)


def test_it_learns_that_the_ground_is_slippery():
    figures, controller = trial(Command(vx=1.5), 5, sim__friction=0.2)
    assert controller.state.ground_friction < 0.4 and figures["speed"] > 1.2


def drive(controller, simulator, command, seconds):
    for _ in range(round(seconds / 0.002)):
        simulator.step(controller.step(simulator.sense(), command))


def test_it_gets_up_runs_lies_down_and_gets_up_again():
    controller, simulator = (
        Controller(),
        Simulator(load_config(overrides={"sim.start_lying": True})),
    )
    drive(controller, simulator, STAND, 2.9)
    assert controller.mode == Mode.STANDING
    drive(controller, simulator, Command(vx=1.5), 1.3)
    controller.lie_down()
    drive(controller, simulator, Command(vx=1.5), 4.5)
    assert controller.mode == Mode.PASSIVE and simulator.data.qpos[2] < 0.12
    controller.stand()
    drive(controller, simulator, STAND, 3)
    assert controller.mode == Mode.STANDING and simulator.data.qpos[2] > 0.26


def test_a_robot_that_was_moved_while_down_does_not_take_the_floor_for_rough():
    config = load_config(overrides={"sim.start_lying": True, "control.stand_up_time": 0.8})
    controller, simulator = Controller(config), Simulator(config)
    drive(controller, simulator, Command(vx=0.5), 2.4)
    controller.estop()
    drive(controller, simulator, STAND, 0.7)
    simulator.reset()
    drive(controller, simulator, STAND, 1)
    controller.clear_fault()
    controller.stand()
    drive(controller, simulator, STAND, 1.5)
    assert controller.mode == Mode.STANDING and controller.state.ground_roughness < 0.015


def test_after_a_collapse_it_damps_and_the_stand_gait_lifts_it():
    controller, simulator = Controller(), Simulator(load_config())
    drive(controller, simulator, STAND, 0.5)
    for _ in range(8):
        simulator.push((0, 0, -150))
        drive(controller, simulator, STAND, 0.1)
    assert controller.mode == Mode.FAULT and "fell" in controller.fault
    drive(controller, simulator, STAND, 4.5)
    assert controller.mode == Mode.STANDING and simulator.data.qpos[2] > 0.26


def test_outputs_are_never_changed_afterwards_and_stay_within_limits(go1):
    controller, simulator, kept = Controller(), Simulator(load_config()), []
    for _ in range(600):
        out = controller.step(simulator.sense(), Command(vx=1))
        handed_out = (out, controller.state, controller.plan)
        kept.append((handed_out, copy.deepcopy(handed_out)))
        simulator.step(out)
        assert (np.abs(out.torque) <= go1.torque_limit).all()
        assert (go1.command_lower <= out.position).all() and (
            out.position <= go1.command_upper
        ).all()
    for records, copies in kept:
        for record, original in zip(records, copies, strict=True):
            for name in record.__dataclass_fields__:
                assert np.array_equal(getattr(record, name), getattr(original, name)), name


def test_bad_samples_and_a_clock_that_jumps_back_do_not_trip_it():
    controller, simulator = Controller(), Simulator(load_config())
    for tick in range(1500):
        sensors = simulator.sense()
        sensors.time -= 50 * (tick > 250)
        sensors.angular_velocity[0] *= np.nan if tick % 7 == 0 else 1
        out = controller.step(sensors, STAND if tick < 500 else Command(vx=0.5))
        assert np.isfinite([out.position, out.velocity, out.kp, out.kd, out.torque]).all()
        simulator.step(out)
    assert controller.estimator.skipped == 215
    assert controller.mode == Mode.MOVING and simulator.data.qpos[0] > 0.7


def test_nothing_but_bad_samples_ends_in_damping():
    controller, simulator = Controller(), Simulator(load_config())
    drive(controller, simulator, STAND, 0.3)
    sensors = simulator.sense()
    for _ in range(30):
        out = controller.step(sensors, STAND)
    assert "unusable" in controller.fault and not out.torque.any() and out.kd.all()
