"""A policy of one linear layer, for tests. Its joints are not in the robot's order."""

import runpy
from pathlib import Path

import numpy as np

export = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "clone.py"))["export"]
JOINTS = [f"{leg}_{x}_joint" for x in ("hip", "thigh", "calf") for leg in ("FL", "FR", "RL", "RR")]
TEXT = f"""\
model: small.onnx
rate: 50
joints: [{", ".join(JOINTS)}]
home: [0, 0, 0, 0, 0.8, 0.8, 0.8, 0.8, -1.6, -1.6, -1.6, -1.6]
kp: 60
kd: 1
action_scale: 0.25
history: 2
observation:
  - {{term: gravity}}
  - {{term: command, scale: [2, 2, 0.25]}}
  - {{term: joint_position}}
  - {{term: last_action}}
"""
SIZE, NEWEST_VX = 60, 33


def write(folder, gain=0.5, bias=0.0, text=TEXT, shape=(SIZE, 12)):
    """It stands still, and moves the front left thigh by `gain` / 2 rad for each m/s."""
    weights = np.zeros(shape)
    weights[NEWEST_VX, JOINTS.index("FL_thigh_joint")] = gain
    export([(weights, np.broadcast_to(bias, shape[1]))], folder / "small.onnx")
    (folder / "small.yaml").write_text(text)
    return str(folder / "small.yaml")
