# An implementation of the level crossing, for the tests derived from its model.
system:
  kind: process
  command: [python3, crossing.py]
