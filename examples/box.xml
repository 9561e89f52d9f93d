<!-- A box 25 cm high, whose edge is 40 cm ahead of the robot's centre.
     Give this file as sim.scene, and jump to forward=0.75 up=0.25. -->
<mujoco>
  <worldbody>
    <geom name="box" type="box" pos="0.9 0 0.125" size="0.5 0.5 0.125" rgba="0.5 0.4 0.3 1"/>
  </worldbody>
</mujoco>
