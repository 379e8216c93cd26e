# The grid over the thesis's whole ranges, with the bug psopp-f1.
system:
  kind: grid
  mechanism: psopp
  bugs: [psopp-f1]
steps: 100000
