# Load a cluster and break its nodes: our own model of a scheduler, under a Hadoop workload.
system:
  kind: scenario
  model: cluster
  fault: double_loss   # or none, refusal, orphan, activation, overspend
