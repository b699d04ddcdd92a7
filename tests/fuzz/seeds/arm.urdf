<?xml version="1.0"?>
<robot name="arm">
  <link name="base"><collision><geometry><box size="0.2 0.2 0.1"/></geometry></collision></link>
  <link name="rod">
    <collision name="shaft"><origin xyz="0 0 0.2" rpy="0 0.1 0"/>
      <geometry><cylinder radius="0.02" length="0.4"/></geometry></collision>
    <collision name="end"><geometry><capsule radius="0.02" length="0.1"/></geometry></collision>
  </link>
  <link name="tip"><collision><geometry><sphere radius="0.01"/></geometry></collision></link>
  <link name="mark"/>
  <joint name="turn" type="revolute"><parent link="base"/><child link="rod"/>
    <axis xyz="0 1 0"/><limit lower="-1" upper="1"/></joint>
  <joint name="reach" type="prismatic"><parent link="rod"/><child link="tip"/>
    <origin xyz="0 0 0.4"/><mimic joint="turn"/></joint>
  <joint name="weld" type="fixed"><parent link="rod"/><child link="mark"/></joint>
</robot>
