# The cap on chains, where coalitions mend the layout with the most spare tools.
system:
  kind: cell
  layout: 3
  mechanism: coalition
  bugs: [F5]
steps: 100000
