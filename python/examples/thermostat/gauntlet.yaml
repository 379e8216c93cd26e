# Find weather that a thermostat cannot cope with.
system:
  kind: process
  command: [python3, thermostat.py]
