# The lab as a child process behind the guard, with no broker between.
system:
  kind: process
  command: [python3, lab.py]
safety: {}
