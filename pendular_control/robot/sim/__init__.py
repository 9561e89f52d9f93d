"""The simulated Go1: physics, scenes, rendering and the viewer."""
