# The solver takes routes for one-way.
system:
  kind: cell
  layout: 1
  bugs: [F2]
steps: 10000
