# The news service's proxy considers defective servers for activation.
system:
  kind: news
  bugs: [F5]
steps: 10000
