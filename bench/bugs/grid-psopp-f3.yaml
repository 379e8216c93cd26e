# The grid over the thesis's whole ranges, with the bug psopp-f3.
system:
  kind: grid
  mechanism: psopp
  bugs: [psopp-f3]
steps: 100000
