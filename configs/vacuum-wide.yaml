# The vacuum against a wide network, for which a GPU pays: add --backend libtorch --device cuda.
system:
  kind: vacuum
  lanes: 64
tester:
  kind: dfp
  hidden: [1024, 1024, 1024]
  head: features
  offsets: [1, 2]
  learning_rate: 0.001
  batch: 8192
  warmup: 1024
  train_every: 16
  exploration: {from: 1, to: 0.05, steps: 4096}
steps: 50000
metrics_every: 1024
