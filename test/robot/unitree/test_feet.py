import numpy as np

from pendular_control.core.types import Sensors
from pendular_control.model.profiles import load_model
from pendular_control.robot.unitree.feet import FootCalibration

ROBOT = load_model()
ZERO, SCALE = np.array([5.0, 70, 150, -40]), np.array([1.5, 7.7, 12, 0])  # the last is dead
STANDING = np.array([25, 25, 38, 38])


def feed(feet, samples, load, speed=0.0, pose=ROBOT.home, on_the_stops=False, zero=ZERO):
    torque = np.zeros(12)
    torque[2::3] = 0 if on_the_stops else load * ROBOT.legs["calf"][0] * np.sin(-pose[1] - pose[2])
    sensors = Sensors(
        time=0,
        joint_position=pose,
        joint_velocity=np.full(12, speed),
        joint_torque=torque,
        angular_velocity=np.zeros(3),
        linear_acceleration=np.zeros(3),
    )
    return [feet.forces(zero + SCALE * load, sensors) for _ in range(samples)][-1]


def test_each_foot_gets_its_own_zero_and_scale():
    feet = FootCalibration(7.7, ROBOT)
    feed(feet, 300, STANDING)
    np.testing.assert_allclose(feed(feet, 80, 0, speed=5), 0, atol=0.1)
    np.testing.assert_allclose(feed(feet, 1, 80, speed=5), (80, 80, 80, 0), atol=0.1)


def test_lying_on_its_feet_is_not_taken_for_a_zero():
    feet = FootCalibration(7.7, ROBOT)
    feed(feet, 500, 28, pose=np.tile((0, 1.3, -2.8), 4), on_the_stops=True)
    np.testing.assert_allclose(feed(feet, 300, STANDING), STANDING, atol=0.1)


def test_a_hung_robot_reads_zero_and_follows_a_drift():
    feet = FootCalibration(7.7, ROBOT)
    np.testing.assert_allclose(feed(feet, 100, 0), 0)
    np.testing.assert_allclose(feed(feet, 1000, 0, zero=ZERO + 50), 0, atol=0.1)


def test_a_bad_angle_does_not_spoil_the_calibration():
    feet = FootCalibration(7.7, ROBOT)
    feed(feet, 5, 0, pose=np.tile((0, np.nan, -1.8), 4), on_the_stops=True)
    np.testing.assert_allclose(feed(feet, 300, STANDING), STANDING, rtol=0.01)
