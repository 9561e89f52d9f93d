"""The five nodes on stairs, as a user runs them."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import UInt8MultiArray
from visualization_msgs.msg import MarkerArray

from pendular_control import InputError
from pendular_control.core.scan import USED_POINTS
from pendular_control.messages.cloud import Cloud, decode_cloud, encode_cloud
from pendular_control.messages.height_map import decode_map, encode_map
from pendular_control.ros.processes import start_node
from pendular_control.terrain.height_map import HeightMap

TRUTH, MAPPER, PLANNER = "ground_truth/odom", "terrain_mapper", "centroidal_planner"
SETTINGS = {"sim.stair_rise": 0.17, "sim.camera": True, "ros.lockstep_timeout": 60.0}
NODES = ("sim_bridge", "state_estimator", PLANNER, "whole_body_controller", MAPPER)


def image(rows=480, columns=640, kind=">f8"):
    """An organised cloud with a field before the coordinates, and padding after each row."""
    numbers = np.zeros((rows, columns + 1, 4), kind)
    numbers[..., 1:] = 1, 2, 3
    size = numbers.itemsize
    fields = [
        PointField(name=name, offset=size * k, datatype=7 + size // 8, count=1)
        for k, name in enumerate(["intensity", *"xyz"])
    ]
    cloud = PointCloud2(height=rows, width=columns, fields=fields, is_bigendian=kind[0] == ">")
    cloud.point_step, cloud.row_step = 4 * size, 4 * size * (columns + 1)
    cloud.data.frombytes(numbers.tobytes())
    return cloud


@pytest.mark.parametrize("kind", [">f8", "<f4"])
def test_a_full_image_of_any_layout_is_read_and_thinned(kind):
    points = decode_cloud(serialize_message(image(kind=kind))).points
    assert points.shape == (USED_POINTS, 3) and (points == (1, 2, 3)).all()


@pytest.mark.parametrize(
    "change, message",
    [({"height": 9}, "too few bytes"), ({"fields": []}, "no field x"), ({"width": 10**6}, "most")],
)
def test_a_bad_cloud_is_refused_by_name(change, message):
    cloud = image(4, 4)
    for name, value in change.items():
        setattr(cloud, name, value)
    with pytest.raises(InputError, match=message):
        decode_cloud(serialize_message(cloud))


def test_ros_reads_our_clouds_and_maps():
    points = np.arange(12.0).reshape(4, 3)
    cloud = deserialize_message(encode_cloud(Cloud(5, "eye", points)), PointCloud2)
    assert cloud.header.frame_id == "eye" and cloud.data.tobytes() == points.astype("f4").tobytes()
    ground = HeightMap.blank(3.0, "it sees no ground")
    ground.cell["height"][0, 5, 7] = -300
    message = deserialize_message(encode_map(ground), UInt8MultiArray)
    copy = decode_map(serialize_message(message))
    assert copy.cell.tobytes() == ground.cell.tobytes() and copy.problem == ground.problem
    message.data = message.data[:40]
    with pytest.raises(InputError, match="not a height map"):
        decode_map(serialize_message(message))


def test_it_climbs_and_descends_and_stands_when_the_mapper_is_killed(outside_client):
    with outside_client("stairs") as client:
        client.processes += [start_node(name, SETTINGS, client.namespace) for name in NODES]
        cmd_vel = client.node.create_publisher(Twist, "cmd_vel", 1)
        client.until_started(lambda: client.status(MAPPER) == "mapping", "the map")
        client.until_started(lambda: client.status(NODES[3]) == "standing", "the robot to stand")
        markers = client.watch(MarkerArray, "terrain_markers")
        client.watch(Odometry, TRUTH)
        client.until(lambda: len(client.latest) == 2, "the markers and the truth")
        client.node.destroy_subscription(markers)
        safe = client.latest["terrain_markers"].markers[0].points
        assert {round(point.z / 0.17) for point in safe} == {0, 1}

        def place():
            return client.latest[TRUTH].pose.pose.position

        def drive(condition, what):
            def go():
                assert client.status(NODES[3], "level") != DiagnosticStatus.ERROR, place()
                cmd_vel.publish(Twist(linear=Vector3(x=0.5)))

            client.until(condition, what, 300, go)

        drive(lambda: place().z > 6 * 0.17 + 0.25, "the top")
        drive(lambda: place().x > 4.8, "the way down")
        mapper = client.processes.pop()
        mapper.kill()
        mapper.wait()
        drive(lambda: "stopped" in client.status(PLANNER), "the end of the map")
        drive(lambda: client.status(NODES[3]) == "standing", "the robot to stand")
        assert "silent" in client.status(PLANNER)
        assert abs(client.latest[TRUTH].pose.pose.orientation.w) > 0.9
