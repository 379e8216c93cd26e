# The built-in courier model, held against a program in place of its own handlers.
system:
  kind: scenario
  model: courier
  process:
    command: [python3, courier.py, resume]   # without the last word, the robot is correct
steps: 2000
