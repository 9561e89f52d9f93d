"""Drive to a place in `odom`, around whatever `scan` shows, and exit there.

    pendular up --scene rooms --set sim.lidar=true
    python examples/go_to_goal.py 4.5 -1

It marks every return on a grid, and follows the cheapest way across that grid to the goal.
"""

import argparse
import math
from contextlib import suppress

import numpy as np
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.utilities import remove_ros_args
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import LaserScan

CELL, REACH = 0.1, 8.0  # m: the grid's step, and how far from the origin it goes
SIDE = round(2 * REACH / CELL) + 1
TOO_NEAR, ROOMY = 0.25, 0.7  # m from a wall: forbidden, and free of charge
LOWEST = 0.15  # m; a lower return is the floor
LOOKAHEAD = 5  # cells
SPEED, TURNING, ARRIVED = 0.6, 1.0, 0.15  # m/s, rad/s, m


def cell_of(places):
    rows, columns = np.rint((np.transpose(places)[:2] + REACH) / CELL).astype(int)
    return np.ravel_multi_index((rows, columns), (SIDE, SIDE), mode="clip")


class GoToGoal(Node):
    def __init__(self, goal, stamped):
        super().__init__("go_to_goal")
        self.goal, self.stamped, self.pose, self.outcome = np.array(goal), stamped, None, None
        self.free = np.ones((SIDE, SIDE), bool)
        line = sparse.diags([1.0, 1.0, 1.0], [-1, 0, 1], (SIDE, SIDE))
        self.steps = sparse.kron(line, line, "csr")  # from each cell to its neighbours
        self.steps.setdiag(0)
        self.steps.eliminate_zeros()
        rows, columns = self.steps.nonzero()
        self.lengths = np.hypot(rows // SIDE - columns // SIDE, rows % SIDE - columns % SIDE)
        self.cmd_vel = self.create_publisher(TwistStamped if stamped else Twist, "cmd_vel", 1)
        newest = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(Odometry, "odom", self.on_odom, newest)
        self.create_subscription(LaserScan, "scan", self.on_scan, newest)

    def on_odom(self, message):
        self.pose = message.pose.pose

    def on_scan(self, scan):
        if self.pose is None:
            return
        p, q = self.pose.position, self.pose.orientation
        place, attitude = np.array([p.x, p.y, p.z]), Rotation.from_quat([q.x, q.y, q.z, q.w])
        ranges = np.array(scan.ranges)
        angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        beams = attitude.apply(np.c_[np.cos(angles), np.sin(angles), 0 * angles])
        seen = np.isfinite(ranges)
        points = place + ranges[seen, None] * beams[seen]  # the lidar is above the trunk's origin
        self.free.flat[cell_of(points[points[:, 2] > LOWEST])] = False
        self.steer(place[:2], attitude.as_euler("ZYX")[0])

    def steer(self, place, yaw):
        message, distance = TwistStamped(), math.dist(place, self.goal)
        if distance < ARRIVED:
            self.outcome = "arrived"
        elif (target := self.next_target(place)) is None:
            self.outcome = "there is no way to the goal"
        else:
            x, y = target - place
            bearing = math.remainder(math.atan2(y, x) - yaw, math.tau)
            message.twist.linear.x = min(SPEED, 0.1 + distance) * max(math.cos(bearing), 0.0) ** 4
            message.twist.angular.z = min(max(2 * bearing, -TURNING), TURNING)
        self.cmd_vel.publish(message if self.stamped else message.twist)

    def next_target(self, place):
        """A place a little way along the cheapest path. What has not been seen counts as free."""
        room = CELL * ndimage.distance_transform_edt(self.free).ravel()
        price = np.where(room < TOO_NEAR, np.inf, 1 + 30 * np.maximum(ROOMY - room, 0))
        price[cell := cell_of(place)] = 1
        self.steps.data = self.lengths * price[self.steps.indices]
        costs, onward = dijkstra(self.steps, indices=cell_of(self.goal), return_predecessors=True)
        if np.isinf(costs[cell]):
            return None
        for _ in range(LOOKAHEAD):
            cell = onward[cell] if onward[cell] >= 0 else cell
        return CELL * np.array(divmod(cell, SIDE)) - REACH


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("x", type=float)
    parser.add_argument("y", type=float)
    parser.add_argument("--stamped", action="store_true", help="send TwistStamped")
    args = parser.parse_args(remove_ros_args()[1:])
    if not (abs(args.x) < REACH and abs(args.y) < REACH):
        parser.error(f"the goal must be within {REACH:g} m of the origin")
    rclpy.init()
    node = GoToGoal((args.x, args.y), args.stamped)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        while node.outcome is None:
            rclpy.spin_once(node)
    print(node.outcome or "interrupted")
    rclpy.try_shutdown()
    return int(node.outcome != "arrived")


if __name__ == "__main__":
    raise SystemExit(main())
