# The grid over the thesis's whole ranges, with the bug psopp-f4.
system:
  kind: grid
  mechanism: psopp
  bugs: [psopp-f4]
steps: 100000
