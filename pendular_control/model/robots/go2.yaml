# A Unitree Go2. Three numbers are the hip, thigh and calf of every leg.
urdf: go2.urdf
home: [0, 0.9, -1.8]
armature: 0.01
