# Break the tools and carts of a production cell until its reconfiguration goes wrong.
system:
  kind: cell
  bugs: [F1, F2, F5, F6]
