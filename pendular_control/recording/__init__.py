"""Runs on disk: ROS 2 MCAP files and bags, written and read without ROS."""
