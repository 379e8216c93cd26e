# Move a worker around a sorting robot until it fails to slow down, stop or give way.
system:
  kind: scenario
  model: cinderella
  fault: sink_blind   # or none, full_speed, preference, resume_fast, watchdog
