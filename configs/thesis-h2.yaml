# For compare: after a change of goal, does future prediction recover faster than deep Q?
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
steps: 16000
phases: # of 2,000 steps each
  - repeat: 5
  - repeat: 3
    objective: {seek: [crash]}
    goal: [{weight: 10, slack: 0.5, inside: {x: [4, 4], y: [5, 5]}}]
compare:
  metric: phases.5.sought_failures
  also: [phases.6.sought_failures, phases.7.sought_failures]
  testers: [dfp]
  variants:
    dqn: {tester: dqn, objective.margin: stairs_gap, phases.1.objective.margin: obstacle_gap}
    deep-q:
      tester: {kind: dqn, hidden: [256, 128, 64], head: features, double: false, priority: 0, margin_weight: 0,
               exploration: {from: 1, to: 0.05, steps: 5000, hold: 1}}
