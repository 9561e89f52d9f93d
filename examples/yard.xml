<!-- A world of your own: give this file as sim.scene. The robot can push the carton. -->
<mujoco>
  <worldbody>
    <geom name="fence" type="box" pos="4 0 0.5" size="0.05 3 0.5" rgba="0.5 0.4 0.3 1"/>
    <body name="carton" pos="1.2 0 0.2">
      <freejoint/>
      <geom type="box" size="0.2 0.3 0.2" mass="0.5" rgba="0.9 0.3 0.2 1"/>
    </body>
  </worldbody>
</mujoco>
