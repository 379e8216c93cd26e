# Learn to balance an ordinary CartPole: a check of the learner, with nothing to break.
system:
  kind: cartpole
tester:
  kind: dqn
  learning_rate: 0.0005
  batch: 128
  train_every: 4
  exploration: {to: 0.05, steps: 10000, hold: 100}
  discount: 0.99
  n_step: 5
  target_every: 500
steps: 100000
metrics_every: 1000
