# The cap on chains, in a generated cell of 12 well-equipped robots.
system:
  kind: cell
  generate: {robots: 12, tools: 6, seed: 1}
  bugs: [F5]
steps: 100000
