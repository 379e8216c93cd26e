# The news service's proxy toggles the wrong server.
system:
  kind: news
  bugs: [F1]
steps: 10000
