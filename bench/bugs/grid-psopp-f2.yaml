# The grid over the thesis's whole ranges, with the bug psopp-f2.
system:
  kind: grid
  mechanism: psopp
  bugs: [psopp-f2]
steps: 100000
