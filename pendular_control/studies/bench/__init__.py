"""`pendular bench`: the limits and the cost of the controller."""
