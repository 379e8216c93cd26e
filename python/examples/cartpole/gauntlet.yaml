# Nudge CartPole's pole until its controller loses it. To test a controller of your
# own, add `--controller, FILE.onnx` to the command.
system:
  kind: process
  command: [python3, cartpole.py, --push, 0.05]
steps: 20000
