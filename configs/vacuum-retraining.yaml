# For compare: how far does training on the failures found lower a fresh tester's failure rate?
system: vacuum
tester: dfp
steps: 20000
phases:
  - {}
  - {operation: 100000, on_failures: 0.2, tester: fresh}
compare:
  metric: phases.1.failure_rate
  better: lower
  also: [phases.0.failure_rate, phases.1.distinct_failures]
  variants:
    on-failures: {}
    control: {phases.1.on_failures: 0}
