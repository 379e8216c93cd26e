# The lab as a child process, with no broker between.
system:
  kind: process
  command: [python3, lab.py]
