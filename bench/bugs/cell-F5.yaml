# The solver caps the length of a chain.
system:
  kind: cell
  layout: 1
  bugs: [F5]
steps: 10000
