# Chasing cars, CC5: a first gap of 9 is followed by a last gap of 9.
system: cars
requirements:
  - name: CC5
    formula: always[0,72] eventually[0,8] ((always[0,5] (y2 - y1 >= 9)) implies (always[5,20] (y5 - y4 >= 9)))
    ceiling: 1e6 # as in the published figures
steps: 30000   # 1,500 simulations of 20 steps
