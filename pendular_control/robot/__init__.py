"""What stands behind the robot interface: the guard, the simulator and real robots."""
