# Find traffic that keeps a car waiting at SUMO's actuated light for a minute.
system:
  kind: process
  # Debian installs libsumo for its own Python.
  command: [/usr/bin/python3, junction.py, --max-green=90]
requirements:
  - name: starved
    formula: always longest_wait < 60
steps: 3000
