# Drain stock, stop belts and order recipes until a pill plant routes them wrongly.
system:
  kind: pills
  bugs: [F6, P1, P2]
