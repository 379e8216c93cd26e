# Chasing cars, CC4: the last gap keeps returning to 8 or more. The hard one.
system: cars
requirements:
  - name: CC4
    formula: always[0,65] eventually[0,30] always[0,5] (y5 - y4 >= 8)
    ceiling: 1e6 # as in the published figures
steps: 30000   # 1,500 simulations of 20 steps
