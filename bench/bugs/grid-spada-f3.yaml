# The grid over the thesis's whole ranges, with the bug spada-f3.
system:
  kind: grid
  mechanism: spada
  bugs: [spada-f3]
steps: 100000
