"""`pendular leg`: figures of the planar leg."""
