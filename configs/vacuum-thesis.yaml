# The vacuum against direct future prediction as Reichstaller's thesis sets it up.
system:
  kind: vacuum
tester:
  kind: dfp
  hidden: [256, 128, 64]
  head: features
  offsets: [1, 3, 5]
  predict: [x, y]
  repeat_truncated: true
  goal:
    - weight: 10
      inside:
        x: [stairs_west, stairs_east]
        y: [stairs_south, stairs_north]
      slack: 0.5 # a predicted position counts for its nearest tile
  learning_rate: 0.001
  batch: 64
  warmup: 64
  train_every: 1
  exploration: {from: 1, to: 0.05, steps: 5000, hold: 1}
steps: 10000
