"""The kernel compiler and its cache, vectors, rotations, cones and QP back ends."""
