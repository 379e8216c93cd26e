# The news service's proxy toggles servers a step late.
system:
  kind: news
  bugs: [F3]
steps: 10000
