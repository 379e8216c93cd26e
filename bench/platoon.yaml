# A tester whose goal is to cover the rules of the platoon; docs/platoon.md has how it fares.
system:
  kind: platoon
  horizon: 400   # short episodes reach more of the samples
tester:
  kind: dfp
  hidden: [32]
  offsets: [4, 32, 256]
  train_every: 8
  batch: 32
  exploration: {to: 0.01, steps: 500, hold: 1}
  goal:   # the two rules that take longest wait for a follower to run low or to arrive
    - {measurement: rules_left, weight: -1}
    - {measurement: follower_battery, weight: -1}
    - {measurement: follower_distance, weight: -1}
    - {cost: true, weight: -0.1}
