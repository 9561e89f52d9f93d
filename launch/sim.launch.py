"""The simulated Go1 and the three stages that drive it."""

from pendular_control.ros.launching import graph_launch


def generate_launch_description():
    shortcuts = {"viewer": "ros.viewer", "lockstep": "ros.lockstep", "scene": "sim.scene"}
    return graph_launch("sim_bridge", shortcuts)
