# The solver takes belts for two-way.
system:
  kind: pills
  bugs: [P2]
steps: 10000
