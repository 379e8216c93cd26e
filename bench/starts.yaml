# Learned against uniform starts on ACAS Xu. Name your networks with --set system.networks=DIR.
system: {kind: acas}
start:
  choose: [distance, bearing, heading, own_speed, intruder_speed]
steps: 200000
keep: {steps_megabytes: 0, cases: 10}
compare:
  testers: [fuzzer, cem, random]
  variants:
    fuzzer-uniform: {tester: fuzzer, start.by: uniform}
    cem-uniform: {tester: cem, start.by: uniform}
  metric: distinct_failures
  also: [failures]
