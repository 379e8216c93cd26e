# The grid over the thesis's whole ranges, with the bug spada-f1.
system:
  kind: grid
  mechanism: spada
  bugs: [spada-f1]
steps: 100000
