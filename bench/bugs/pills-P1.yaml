# The solver counts any stock as enough.
system:
  kind: pills
  bugs: [P1]
steps: 10000
