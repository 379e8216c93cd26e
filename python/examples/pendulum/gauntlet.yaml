# The plant is in Python, and Gauntlet runs the controller. make_controller.py made it.
system:
  kind: process
  command: [python3, pendulum.py]
  controller:
    file: balance.onnx
    inputs: [angle, speed]
    squashed: true
steps: 20000
