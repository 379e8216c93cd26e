# The defaults of stable-baselines3's DQN, for a run of 100,000 steps.
system:
  kind: cartpole
tester:
  kind: dqn
  hidden: [64, 64]
  learning_rate: 0.0001
  max_gradient_norm: 10
  batch: 32
  buffer: 1_000_000
  warmup: 100
  train_every: 4
  exploration: {from: 1, to: 0.05, steps: 10_000, hold: 1}
  discount: 0.99
  n_step: 1
  target_every: 10_000
  double: false
  dueling: false
  priority: 0
steps: 100_000
