"""The names of a robot's frames."""

from __future__ import annotations

from pendular_control.model.robot_model import RobotModel


class Frames:
    """The trunk and the IMU keep the names of their links. `prefix` goes before every name."""

    def __init__(self, robot: RobotModel, prefix: str = "") -> None:
        self.prefix = prefix
        self.odom, self.odom_ground = self.of("odom"), self.of("odom_ground")
        taken = robot.skeleton.trunk_link == "base_footprint"  # the legs hang on that very link
        self.footprint = self.of("ground_footprint" if taken else "base_footprint")
        self.base, self.imu = self.of(robot.skeleton.trunk_link), self.of(robot.skeleton.imu_link)
        self.lidar = self.of("sim_lidar")

    def of(self, link: str) -> str:
        return self.prefix + link
