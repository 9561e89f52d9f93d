"""rqt, and RViz if asked for, on a graph that another launch file or `pendular up` runs."""

from pathlib import Path
from runpy import run_path
from tempfile import NamedTemporaryFile

import yaml
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, TimerAction
from launch_ros.actions import Node
from launch_ros.ros_adapters import get_ros_node

unknown_arguments = run_path(str(Path(__file__).with_name("arguments.py")))["unknown_arguments"]
ARGUMENTS = ("namespace", "frame_prefix", "rviz", "use_sim_time")
AWAITED = ("curves/friction_margin/RL", "joint_states", "odom")  # of three of the nodes
POLL = 0.5  # s
NICE = "nice -n 15"  # drawing must not take a core from the control loop


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("namespace", default_value="", description="Of the graph."),
            DeclareLaunchArgument(
                "frame_prefix",
                default_value="",
                description="The graph's ros.frame_prefix, for RViz.",
            ),
            DeclareLaunchArgument(
                "rviz", default_value="false", choices=["true", "false"], description="Open RViz."
            ),
            DeclareLaunchArgument(
                "use_sim_time",
                default_value="",
                description="By default, whether there is a /clock.",
            ),
            OpaqueFunction(function=check_arguments),
            LogInfo(msg="waiting for the graph's nodes"),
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
        # RViz reads /tf in any namespace, but navigation.launch.py moves it into the robot's.
        moved = ("/tf", "/tf_static") if namespace and count(f"{namespace}/tf") else ()
        remaps = [word for topic in moved for word in ("-r", f"{topic}:={namespace}{topic}")]
        prefix = context.launch_configurations["frame_prefix"]
        actions.append(rviz(share / "config/monitor.rviz", namespace, prefix, [*clock, *remaps]))
    return actions


def rqt(perspective, namespace, ros_arguments):
    # A perspective can hold only absolute names.
    text = perspective.read_text(encoding="utf-8").replace("'/", f"'{namespace}/")
    return viewer(
        "rqt_gui",
        "--perspective-file",
        text,
        ".perspective",
        exec_name="rqt",
        ros_arguments=ros_arguments,
        output="screen",
    )


def rviz(config, namespace, prefix, ros_arguments):
    settings = yaml.safe_load(config.read_bytes())
    manager = settings["Visualization Manager"]
    for section, key in (
        (manager["Global Options"], "Fixed Frame"),
        (manager["Views"]["Current"], "Target Frame"),
    ):
        section[key] = prefix + section[key]
    for display in manager["Displays"]:
        if "TF Prefix" in display:
            display["TF Prefix"] = prefix.removesuffix("/")  # RViz adds the slash
    return viewer(
        "rviz2",
        "-d",
        yaml.safe_dump(settings),
        ".rviz",
        exec_name="rviz2",
        namespace=namespace or None,
        ros_arguments=ros_arguments,
    )


def viewer(program, option, text, suffix, **more):
    """A program that reads `text` from a file, which is deleted when it ends."""
    with NamedTemporaryFile(
        "w", encoding="utf-8", prefix="pendular_", suffix=suffix, delete=False
    ) as copy:
        copy.write(text)
    return Node(
        package=program,
        executable=program,
        arguments=[option, copy.name],
        prefix=NICE,
        on_exit=lambda *_: Path(copy.name).unlink(missing_ok=True),
        **more,
    )
