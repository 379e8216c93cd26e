# The news service's proxy activates servers by their stale status.
system:
  kind: news
  bugs: [F6]
steps: 10000
