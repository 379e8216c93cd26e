# For compare: does future prediction find more failures than deep Q, and both more than random?
system: vacuum
tester:
  kind: dfp
  head: features
  offsets: [1, 3, 5]
  predict: [x, y]
  repeat_truncated: true
  goal:
    - {weight: 10, slack: 0.5, inside: {x: [stairs_west, stairs_east], y: [stairs_south, stairs_north]}}
  exploration: {from: 1, to: 0.05, steps: 5000, hold: 1}
compare:
  metric: failures
  also: [distinct_failures]
  testers: [dfp, dqn]
  variants:
    deep-q:
      tester: {kind: dqn, hidden: [256, 128, 64], head: features, double: false, priority: 0, margin_weight: 0,
               exploration: {from: 1, to: 0.05, steps: 5000, hold: 1}}
