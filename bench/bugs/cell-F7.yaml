# Roles that only pass workpieces on go to the wrong robot.
system:
  kind: cell
  layout: 1
  bugs: [F7]
steps: 10000
