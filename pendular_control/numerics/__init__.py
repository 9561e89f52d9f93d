"""Compiled kernels and their cache, vectors, rotations, cones and QP back ends."""
