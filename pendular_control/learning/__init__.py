"""A learned policy in the place of the planner."""
