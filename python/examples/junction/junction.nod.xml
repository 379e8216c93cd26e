<nodes>
  <node id="centre" x="0" y="0" type="traffic_light"/>
  <node id="west" x="-100" y="0"/>
  <node id="east" x="100" y="0"/>
  <node id="south" x="0" y="-100"/>
  <node id="north" x="0" y="100"/>
</nodes>
