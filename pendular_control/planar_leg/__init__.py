"""The planar three-link leg: its dynamics, and three studies of it. See docs/leg.md."""

from pendular_control.planar_leg.human import Trunk, human_leg, human_trunk
from pendular_control.planar_leg.leg import PlanarLeg, TorqueSplit
from pendular_control.planar_leg.motion import Motion, stride_motion
from pendular_control.planar_leg.motion_file import read_motion
from pendular_control.planar_leg.stance import Stance, analyse_stance, vault_motion
from pendular_control.planar_leg.swing import Swing, passive_swing

__all__ = [
    "Motion",
    "PlanarLeg",
    "Stance",
    "Swing",
    "TorqueSplit",
    "Trunk",
    "analyse_stance",
    "human_leg",
    "human_trunk",
    "passive_swing",
    "read_motion",
    "stride_motion",
    "vault_motion",
]
