# No monitor checks that partners can be reached.
system:
  kind: cell
  layout: 1
  bugs: [F6]
steps: 10000
