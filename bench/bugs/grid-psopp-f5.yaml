# The grid over the thesis's whole ranges, with the bug psopp-f5.
system:
  kind: grid
  mechanism: psopp
  bugs: [psopp-f5]
steps: 100000
