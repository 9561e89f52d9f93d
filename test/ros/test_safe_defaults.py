"""What the owner of a back end gets from the graph without asking."""

from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger

from pendular_control.recording.black_box import black_box_folder
from pendular_control.recording.run import read_run
from pendular_control.ros.processes import STAGES, graph_settings, start_node

BRIDGE, CONTROLLER = "backend_bridge", "whole_body_controller"
SETTINGS = {
    "robot.backend": f"{Path(__file__).with_name('patient_robot.py')}:PatientRobot",
    "sim.start_lying": True,
    "guard.timeout": 60,
    "ros.cmd_vel_timeout": 5,
}


def test_it_trots_cautiously_lies_down_in_time_and_is_damped_when_killed(
    outside_client, tmp_path, monkeypatch, capfd
):
    monkeypatch.setenv("ROBOT", str(tmp_path))
    monkeypatch.setenv("ROS_HOME", str(tmp_path))

    def told():
        return " ".join((tmp_path / "told").read_text().split())

    def recorded():
        runs = map(read_run, black_box_folder().glob("*.mcap"))
        return " ".join(event.text for run in runs for event in run.events)

    with outside_client("own") as client:
        settings, latest = graph_settings("backend", SETTINGS), client.latest
        client.processes.append(start_node(BRIDGE, settings, client.namespace, STAGES))
        client.until_started(lambda: "until stand" in client.status(BRIDGE), "damping")
        assert told() == "damped"

        def stand():
            client.until(lambda: client.call(Trigger, "stand").success, "consent")
            client.until(lambda: client.status(CONTROLLER) == "standing", "the robot to stand")

        def hurry():
            cmd_vel.publish(Twist(linear=Vector3(x=3.0)))

        stand()
        client.watch(Odometry, "odom")
        cmd_vel = client.node.create_publisher(Twist, "cmd_vel", 1)
        client.until(
            lambda: "odom" in latest and latest["odom"].pose.pose.position.x > 1, "1 m", 120, hurry
        )
        assert latest["odom"].twist.twist.linear.x < 0.8

        (tmp_path / "flat").touch()
        client.until(lambda: client.status(CONTROLLER) == "passive", "it to lie down", 120, hurry)
        client.until(lambda: "low battery" in client.status(BRIDGE), "the reason")
        assert client.status(BRIDGE, "level") == DiagnosticStatus.WARN
        assert client.status(BRIDGE, "battery_percent") == "12"
        assert "low battery" in client.call(Trigger, "stand").message
        client.until(lambda: "low battery" in recorded(), "the black box")
        runs = map(read_run, black_box_folder().glob("*.mcap"))
        assert min(run.series["battery_state"]["charge"].min() for run in runs) == pytest.approx(12)

        (tmp_path / "flat").unlink()
        cmd_vel.publish(Twist())
        stand()
        (graph := client.processes.pop()).kill()
        graph.wait()
        client.until(lambda: "closed" in told(), "the keeper")
    assert told() == "damped driven damped driven damped closed"
    log = capfd.readouterr().err
    assert "a limit is looser than the default: guard.timeout is 60" in log
    assert log.count("lying down: low battery: its charge is at 12%") == 1
