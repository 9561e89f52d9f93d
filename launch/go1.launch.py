"""A real Go1, or its emulator, and the three stages that drive it, within config/go1.yaml."""

from pendular_control.ros.launching import graph_launch


def generate_launch_description():
    return graph_launch("go1_bridge", {"address": "go1.address"})
