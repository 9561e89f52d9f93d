"""From sensors to a `State`: contacts, the base, the ground and the load."""
