"""What stands behind the robot interface: the guard, the simulator and the Go1 link."""
