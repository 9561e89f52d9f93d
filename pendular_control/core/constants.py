"""Names and constants that every part shares."""

GRAVITY = 9.81  # m/s²
LONGEST_GAP = 0.5  # s between samples, after which the robot may be anywhere
LEGS = ("FR", "FL", "RR", "RL")
# The Go1's. Any robot's are its model's `joint_names`.
JOINT_NAMES = tuple(f"{leg}_{part}_joint" for leg in LEGS for part in ("hip", "thigh", "calf"))
GAITS = ("stand", "walk", "trot", "pace", "bound", "pronk", "gallop")
