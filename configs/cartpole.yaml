# Learn to balance an ordinary CartPole: a check of the learner, with nothing to break.
system:
  kind: cartpole
tester:
  kind: dqn
steps: 100000
metrics_every: 1000
