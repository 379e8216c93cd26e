# Overheat a pump's motor.
system:
  kind: process
  command: [python3, plants.py, pump]
requirements:
  - name: cool
    formula: always (heat <= 35)
steps: 12000   # 500 simulations
