"""rqt, and RViz if asked for, on a graph that another launch file or `pendular up` runs."""

from pathlib import Path
from runpy import run_path
from tempfile import NamedTemporaryFile

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, TimerAction
from launch_ros.actions import Node
from launch_ros.ros_adapters import get_ros_node

unknown_arguments = run_path(str(Path(__file__).with_name("arguments.py")))["unknown_arguments"]
ARGUMENTS = ("namespace", "rviz", "use_sim_time")
AWAITED = ("curves/friction_margin/RL", "joint_states")  # of the planner and the bridge
POLL = 0.5  # s
NICE = "nice -n 15"  # drawing must not take a core from the control loop


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", default_value="", description="Of the graph."),
            DeclareLaunchArgument(
                "rviz", default_value="false", choices=["true", "false"], description="Open RViz."
            ),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="",
                description="By default, whether there is a /clock.",
            ),
            OpaqueFunction(function=check_arguments),
            LogInfo(msg="waiting for centroidal_planner and the bridge"),
            OpaqueFunction(function=open_when_ready),
        ]
    )


def check_arguments(context):
    unknown_arguments(context, ARGUMENTS, likeness=0)


def open_when_ready(context):
    """rqt_plot forgets for good any topic that does not exist when it opens."""
    namespace = ("/" + context.launch_configurations["namespace"].strip("/")).rstrip("/")
    count = get_ros_node(context).count_publishers
    if not all(count(f"{namespace}/{topic}") for topic in AWAITED):
        return [TimerAction(period=POLL, actions=[OpaqueFunction(function=open_when_ready)])]
    share = get_package_share_path("pendular_control")
    given = context.launch_configurations["use_sim_time"]
    clock = ["-p", f"use_sim_time:={given or str(count('/clock') > 0).lower()}"]
    actions = [rqt(share / "config/monitor.perspective", namespace, clock)]
    if context.launch_configurations["rviz"] == "true":
        actions.append(rviz(share / "config/monitor.rviz", namespace, clock))
    return actions


def rqt(perspective, namespace, clock):
    # A perspective can hold only absolute names.
    text = perspective.read_text(encoding="utf-8").replace("'/", f"'{namespace}/")
    with NamedTemporaryFile("w", prefix="pendular_", suffix=".perspective", delete=False) as copy:
        copy.write(text)
    return Node(
        package="rqt_gui",
        executable="rqt_gui",
        arguments=["--perspective-file", copy.name],
        exec_name="rqt",
        ros_arguments=clock,
        prefix=NICE,
        output="screen",
        on_exit=lambda *_: Path(copy.name).unlink(missing_ok=True),
    )


def rviz(config, namespace, clock):
    return Node(
        package="rviz2",
        executable="rviz2",
        exec_name="rviz2",
        arguments=["-d", str(config)],
        namespace=namespace or None,
        ros_arguments=clock,
        prefix=NICE,
    )
