<!-- A vacuum robot in a room of 5 m by 5 m, whose south-west corner is the origin. -->
<mujoco model="lab">
  <option timestep="0.01" integrator="implicitfast" cone="elliptic"/>
  <default>
    <!-- The robot's parts touch the room and not one another. Their friction wins over the floor's. -->
    <default class="robot">
      <geom contype="2" conaffinity="1" priority="1"/>
    </default>
    <default class="wheel">
      <joint axis="0 1 0" armature="0.001"/>
      <geom type="sphere" mass="0.1" contype="2" conaffinity="1" priority="1"/>
      <velocity kv="0.3" forcerange="-0.5 0.5"/>
    </default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <geom name="west" type="box" pos="-0.1 2.5 0.2" size="0.1 2.7 0.2"/>
    <geom name="east" type="box" pos="5.1 2.5 0.2" size="0.1 2.7 0.2"/>
    <geom name="south" type="box" pos="2.5 -0.1 0.2" size="2.7 0.1 0.2"/>
    <geom name="north" type="box" pos="2.5 5.1 0.2" size="2.7 0.1 0.2"/>
    <body name="robot" pos="0 0 0.035" childclass="robot">
      <freejoint/>
      <!-- The battery lies ahead of the axle, so the robot rests on its front caster. -->
      <inertial pos="0.03 0 0" mass="3.2" diaginertia="0.025 0.025 0.045"/>
      <body name="shell">
        <geom type="cylinder" pos="0 0 0.02" size="0.17 0.035" mass="0.1" friction="0.3"/>
        <site name="bumper" type="box" pos="0.13 0 0.02" size="0.06 0.18 0.04"/>
      </body>
      <geom name="caster" type="sphere" pos="0.13 0 -0.02" size="0.015" condim="1"/>
      <geom name="skid" type="sphere" pos="-0.13 0 -0.018" size="0.015" condim="1"/>
      <!-- The tyres differ by 0.3%, which the robot does not know. -->
      <body pos="0 0.115 0" childclass="wheel">
        <joint name="left"/>
        <geom name="left" size="0.034947"/>
      </body>
      <body pos="0 -0.115 0" childclass="wheel">
        <joint name="right"/>
        <geom name="right" size="0.035053"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <velocity joint="left" class="wheel"/>
    <velocity joint="right" class="wheel"/>
  </actuator>
  <sensor>
    <touch site="bumper"/>
  </sensor>
</mujoco>
