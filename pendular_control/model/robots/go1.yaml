# A Unitree Go1. Three numbers are the hip, thigh and calf of every leg.
urdf: go1.urdf
home: [0, 0.9, -1.8]
lying: [0, 1.25, -2.75]
armature: 0.01
# The targets that the vendor's SDK allows.
command_lower: [-1.047, -0.663, -2.721]
command_upper: [1.047, 2.966, -0.837]
