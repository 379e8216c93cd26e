# Swing a crane's load beyond 0.6 rad.
system:
  kind: process
  command: [python3, plants.py, crane]
requirements:
  - name: steady
    formula: always (abs(angle) <= 0.6)
steps: 20000   # 500 simulations
