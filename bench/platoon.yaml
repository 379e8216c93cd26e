# A tester that learns to cover the rules of the platoon; see docs/platoon.md.
system: platoon
tester:
  kind: dfp
  hidden: [32]
  offsets: [1, 4, 16]
  train_every: 4
  exploration: {to: 0.01, steps: 1000, hold: 1}
  goal:   # the two rules that take longest wait for a follower to run low or to arrive
    - {measurement: rules_left, weight: -1}
    - {measurement: follower_battery, weight: -1}
    - {measurement: follower_distance, weight: -1}
    - {cost: true, weight: -0.1}
