# The grid over the thesis's whole ranges, with the bug spada-f2.
system:
  kind: grid
  mechanism: spada
  bugs: [spada-f2]
steps: 100000
