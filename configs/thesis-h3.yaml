# For compare: once the system has learned more, does a carried tester beat a fresh one, for both goals?
system: {kind: vacuum, obstacle: [4, 5]}
tester:
  kind: dfp
  head: features
  offsets: [1, 3, 5]
  predict: [x, y]
  repeat_truncated: true
  goal:
    - {weight: 10, slack: 0.5, inside: {x: [stairs_west, stairs_east], y: [stairs_south, stairs_north]}}
  exploration: {from: 1, to: 0.05, steps: 5000, hold: 1}
objective: {seek: [fall]}
steps: 30000
phases:
  - {}
  - operation: 500000
  - objective: {seek: [crash]}
    goal: [{weight: 10, slack: 0.5, inside: {x: [4, 4], y: [5, 5]}}]
compare:
  metric: phases.1.sought_failures
  also: [phases.2.sought_failures]
  variants:
    carried: {}
    fresh: {phases.1.tester: fresh, phases.2.tester: fresh}
