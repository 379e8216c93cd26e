# The news service's proxy leaves running servers out of its new pool.
system:
  kind: news
  bugs: [F4]
steps: 10000
