<robot><link name="a"><collision><geometry>
<mesh filename="package://arm/meshes/a.stl" scale="1 2 3"/></geometry></collision></link></robot>
