# Chasing cars, CC2: the last gap opens to 15 in every 30 seconds.
system: cars
requirements:
  - name: CC2
    formula: always[0,70] eventually[0,30] (y5 - y4 >= 15)
    ceiling: 1e6 # as in the published figures
steps: 30000   # 1,500 simulations of 20 steps
