# For compare: do the failures found differ from one another?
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
  metric: distinct_failures
  also: [failures]
