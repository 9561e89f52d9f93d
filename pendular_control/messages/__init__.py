"""The graph's topics and their bytes, without ROS: the nodes and the recordings share them."""
