# The solver takes a way of several trips for one.
system:
  kind: cell
  layout: 1
  bugs: [F1]
steps: 10000
