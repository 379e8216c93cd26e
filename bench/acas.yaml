# Failures per step on ACAS Xu from random starts. Name your networks with --set system.networks=DIR.
system: {kind: acas}
tester: {kind: auto, fresh_starts: true}
steps: 5000000
keep: {steps_megabytes: 1}
metrics_every: 10000
compare:
  testers: [auto, random]
  variants:
    pursuit: {tester: profile, system.nominal: pursuit}
  metric: failures
  also: [distinct_failures, episodes]
