<edges>
  <edge id="from_west" from="west" to="centre"/>
  <edge id="to_west" from="centre" to="west"/>
  <edge id="from_east" from="east" to="centre"/>
  <edge id="to_east" from="centre" to="east"/>
  <edge id="from_south" from="south" to="centre"/>
  <edge id="to_south" from="centre" to="south"/>
  <edge id="from_north" from="north" to="centre"/>
  <edge id="to_north" from="centre" to="north"/>
</edges>
