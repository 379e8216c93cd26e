# The grid over the thesis's whole ranges, with the bug psopp-f5d.
system:
  kind: grid
  mechanism: psopp
  bugs: [psopp-f5d]
  fixed_count: true
steps: 100000
