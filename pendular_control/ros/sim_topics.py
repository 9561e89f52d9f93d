"""What a simulator publishes and a real robot does not: its clock, truth, shoves and senses."""

from __future__ import annotations

import json
import math

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from scipy.spatial.transform import Rotation
from std_msgs.msg import String

from pendular_control.messages import topics
from pendular_control.messages.cdr import NANOSECONDS, pack_stamp, to_stamp, to_time
from pendular_control.messages.cloud import Cloud, encode_cloud
from pendular_control.messages.scan import ScanCodec
from pendular_control.messages.transforms import TransformList
from pendular_control.robot.backends import in_mujoco
from pendular_control.robot.sim.camera import Camera
from pendular_control.robot.sim.lidar import Lidar
from pendular_control.robot.simulation import Simulation
from pendular_control.ros.node import ControlNode
from pendular_control.ros.transport import Publisher, camera_topic, publish_static
from pendular_control.terrain.mounting import Mountings

_CLOCK_PERIOD = to_stamp(0.01)  # every node that uses the clock wakes for each tick
_CLOCK_CHECK_PERIOD = 5.0  # s


class SimTopics:
    """Rates are in simulated time."""

    def __init__(self, node: ControlNode, simulation: Simulation) -> None:
        self._node, self._simulation = node, simulation
        self._truth = node.advertise(topics.GROUND_TRUTH)
        world = {k: v for k, v in node.config.as_dict().items() if k.startswith("sim.")}
        Publisher(node, topics.SIM_SETTINGS, latched=True).publish(String(data=json.dumps(world)))
        self._notes, self._shoved = node.advertise(topics.DIAGNOSTICS), False
        self._clock: Publisher | None = None
        self.check_clock()
        self._clock_slot = self._scan_slot = 0
        self._lidar: Lidar | None = None
        mounts = {}  # by frame, its place and its quaternion
        if node.config.sim.lidar:
            self._lidar = lidar = Lidar(in_mujoco(simulation, "sim.lidar"))
            self._scan, self._codec = (
                node.advertise(topics.SCAN),
                ScanCodec(lidar, node.frames.lidar),
            )
            mounts[node.frames.lidar] = np.r_[lidar.mount, 0, 0, 0, 1]
        self._camera: Camera | None = None
        if node.config.sim.has_camera:
            self._camera = Camera(in_mujoco(simulation, "sim.camera"), node.config)
            self._points = node.advertise(
                camera_topic(node.config), kind=topics.TYPES[topics.POINTS]
            )
            frame = node.config.terrain.camera_frame
            self._camera_frame = node.frames.of(frame)
            self._camera_pose = pose = Mountings(node.config.terrain, node.model).pose(frame)
            if frame not in node.model.skeleton.trunk.poses:
                turn = Rotation.from_matrix(pose[:3, :3]).as_quat()
                mounts[self._camera_frame] = np.r_[pose[:3, 3], turn]
        if mounts:
            transforms = TransformList([(node.frames.base, frame) for frame in mounts])
            publish_static(node, transforms.encode(node.ros_time(), np.array([*mounts.values()])))

    def publish_clock(self, stamp: int) -> None:
        """Call it before the sample with this stamp goes out."""
        wanted = self._node.config.ros.use_sim_time
        if wanted and self._clock and self._clock_slot != stamp // _CLOCK_PERIOD:
            self._clock_slot = stamp // _CLOCK_PERIOD
            self._clock.publish(pack_stamp(stamp))

    def publish(self, stamp: int) -> None:
        """Send what is due and wanted."""
        if self._truth.wanted:
            self._truth.publish(self._node.codec.encode_odometry(stamp, self._simulation.truth()))
        if self._notes.wanted:
            self._note_shove(stamp)
        if self._lidar and self._scan.wanted:
            slot, self._scan_slot = self._scan_slot, stamp // to_stamp(self._lidar.period)
            if slot != self._scan_slot:
                self._scan.publish(self._codec.encode(stamp, self._lidar.scan()))
        if self._camera and self._points.wanted and (scan := self._camera.poll(to_time(stamp))):
            points = (scan.points - self._camera_pose[:3, 3]) @ self._camera_pose[:3, :3]
            cloud = Cloud(to_stamp(scan.time), self._camera_frame, points)
            self._points.publish(encode_cloud(cloud))

    def _note_shove(self, stamp: int) -> None:
        """Say when one begins, so that a report of the run can mark it."""
        force = math.hypot(*self._simulation.push_force.tolist())
        if force and not self._shoved:
            name = f"{self._node.get_namespace()}/{topics.SHOVE}".lstrip("/")
            note = DiagnosticArray(status=[DiagnosticStatus(name=name, message=f"{force:.0f} N")])
            note.header.stamp.sec, note.header.stamp.nanosec = divmod(stamp, NANOSECONDS)
            self._notes.publish(note)
        self._shoved = force > 0

    def check_clock(self) -> None:
        """Offer the clock once it is asked for. Two on one topic make time leap to and fro."""
        node = self._node
        if node.config.ros.use_sim_time and not self._clock:
            self._clock = node.advertise(topics.CLOCK)
        if not (self._clock and node.every("clock", _CLOCK_CHECK_PERIOD)):
            return
        if node.count_publishers(topic := node.resolve_topic_name(topics.CLOCK)) > 1:
            node.log.warning(
                f"another program publishes {topic} too; give use_sim_time to only one simulator "
                "of a domain, or remap the topic"
            )
