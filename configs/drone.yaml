# Choose a drone's field and weather until it breaks its specification.
system:
  kind: scenario
  model: drone
  fault: obstacle   # or none, threshold, shortcut, exposure, charger
