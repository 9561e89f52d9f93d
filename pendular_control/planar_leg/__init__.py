"""The planar three-link leg: its dynamics, and three studies of it. See docs/leg.md."""

from pendular_control.planar_leg.files.options import ReadOptions
from pendular_control.planar_leg.human import Trunk, human_leg, human_trunk
from pendular_control.planar_leg.leg import PlanarLeg, TorqueSplit
from pendular_control.planar_leg.motion import Motion, stride_motion
from pendular_control.planar_leg.motion_file import Trial, read_motion, read_trial
from pendular_control.planar_leg.stance import Stance, analyse_stance, vault_motion
from pendular_control.planar_leg.swing import (
    DrivenSwing,
    SampledTorque,
    Swing,
    driven_swing,
    passive_swing,
)
from pendular_control.planar_leg.torque_file import read_torques

__all__ = [
    "DrivenSwing",
    "Motion",
    "PlanarLeg",
    "ReadOptions",
    "SampledTorque",
    "Stance",
    "Swing",
    "TorqueSplit",
    "Trial",
    "Trunk",
    "analyse_stance",
    "driven_swing",
    "human_leg",
    "human_trunk",
    "passive_swing",
    "read_motion",
    "read_torques",
    "read_trial",
    "stride_motion",
    "vault_motion",
]
