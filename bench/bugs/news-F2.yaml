# The news service's proxy ignores idle servers that could switch mode.
system:
  kind: news
  bugs: [F2]
steps: 10000
