# A Unitree A1. Three numbers are the hip, thigh and calf of every leg.
urdf: a1.urdf
home: [0, 0.85, -1.7]
armature: 0.01
