"""Experiments built on the library: the paper, closed-loop trials, sweeps, the benchmark."""
