"""The force planners, and the centroidal model that they share."""
