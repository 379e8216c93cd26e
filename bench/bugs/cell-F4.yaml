# Roles name the remaining steps in place of the finished ones.
system:
  kind: cell
  layout: 1
  bugs: [F4]
steps: 10000
