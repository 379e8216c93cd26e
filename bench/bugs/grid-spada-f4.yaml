# The grid over the thesis's whole ranges, with the bug spada-f4.
system:
  kind: grid
  mechanism: spada
  bugs: [spada-f4]
steps: 100000
