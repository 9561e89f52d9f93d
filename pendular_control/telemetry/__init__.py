"""What there is to watch while the robot runs, worked out without ROS."""
