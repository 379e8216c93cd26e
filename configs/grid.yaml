# Configure a smart grid and steer its weather until its particle swarm mislays a power plant.
system:
  kind: grid
  mechanism: psopp
  bugs: [psopp-f1, psopp-f4]
