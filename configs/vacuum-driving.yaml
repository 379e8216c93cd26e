# Train a controller for the vacuum robot, by plain deep Q-learning.
system:
  kind: vacuum-driving
tester:
  kind: dqn
  hidden: [64, 64]
  learning_rate: 0.0005
  max_gradient_norm: 10
  batch: 64
  buffer: 20000
  warmup: 1000
  train_every: 4
  exploration: {from: 1, to: 0.02, steps: 50000, hold: 1}
  discount: 0.9
  n_step: 1
  target_every: 1000
  double: false
  dueling: false
  priority: 0
steps: 500000
metrics_every: 1000
keep:
  steps_megabytes: 16
