"""The five nodes on stairs, as a user runs them."""

import numpy as np
import pytest

pytest.importorskip("rclpy")

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import UInt8MultiArray

from pendular_control import Config, InputError
from pendular_control.core.scan import USED_POINTS
from pendular_control.messages.cloud import Cloud, decode_cloud, encode_cloud
from pendular_control.messages.height_map import decode_map, encode_map
from pendular_control.ros.terrain_mapper import TerrainMapperNode, buffer_advice
from pendular_control.ros.transport import camera_topic
from pendular_control.terrain.height_map import HeightMap

SETTINGS = {  # with a RealSense's topic
    "sim.stair_rise": 0.17,
    "sim.camera": True,
    "terrain.camera_topic": "/camera/camera/depth/color/points",
}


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


@pytest.mark.parametrize("name", ["", "my camera", "a//b", "points/", "{x}/points"])
def test_a_bad_topic_is_refused_by_name(name):
    with pytest.raises(InputError, match=r"terrain\.camera_topic"):
        camera_topic(Config().updated({"terrain.camera_topic": name}))


def test_a_socket_buffer_that_is_too_small_for_the_clouds_is_named(tmp_path):
    (limit := tmp_path / "rmem_max").write_text("212992\n")
    assert "rmem_max=4194304" in buffer_advice(6_500_000, limit)
    assert not buffer_advice(40_000, limit)
    limit.write_text("4194304\n")
    assert not buffer_advice(6_500_000, limit)


def test_ros_reads_our_clouds_and_maps():
    points = np.arange(12.0).reshape(4, 3)
    cloud = deserialize_message(encode_cloud(Cloud(5, "eye", points)), PointCloud2)
    assert cloud.header.frame_id == "eye" and cloud.data.tobytes() == points.astype("f4").tobytes()
    ground = HeightMap.blank(3.0, "it sees no ground")
    ground.record["height"][0, 5, 7] = -300
    message = deserialize_message(encode_map(ground), UInt8MultiArray)
    copy = decode_map(serialize_message(message))
    assert copy.record.tobytes() == ground.record.tobytes() and copy.problem == ground.problem
    message.data = message.data[:40]
    with pytest.raises(InputError, match="not a height map"):
        decode_map(serialize_message(message))


def test_it_climbs_and_descends_and_walks_blind_when_the_mapper_dies(stepped_graph):
    with stepped_graph(SETTINGS, [TerrainMapperNode]) as graph:
        mapper, forward = graph.nodes["terrain_mapper"], graph.twist(0.5)
        markers = graph.listen("terrain_markers")
        graph.run(0.5)
        assert not mapper.warning()
        safe = markers.take().markers[0].points
        assert {round(point.z / 0.17) for point in safe} == {0, 1}
        graph.user.destroy_subscription(markers.ros)
        graph.until(lambda: graph.truth.position[2] > 6 * 0.17 + 0.25, 20, forward)
        graph.until(lambda: graph.truth.position[0] > 6.0, 20, forward)
        mapper.receive = mapper.on_timer = mapper.trigger.take
        graph.until(lambda: graph.planner.warning().startswith("walking blind"), 5, forward)
        graph.until(lambda: graph.truth.position[0] > 6.8, 10, forward)
        assert "silent" in graph.planner.warning()
        assert graph.truth.rotation[2, 2] > 0.95 and graph.truth.position[2] < 0.35
