"""The robot description, its kinematics and its dynamics."""
