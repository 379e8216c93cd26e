# Dim the light and block the way of a household robot that fetches things.
system:
  kind: scenario
  model: courier   # "gauntlet model scenario courier --source" prints it
  fault: drop      # or none, hasty, resume
steps: 100000
