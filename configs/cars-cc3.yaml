# Chasing cars, CC3: when the first gap passes 20, the last reaches 40.
system: cars
requirements:
  - name: CC3
    formula: always[0,80] ((always[0,20] (y2 - y1 <= 20)) or (eventually[0,20] (y5 - y4 >= 40)))
    ceiling: 1e6 # as in the published figures
steps: 30000   # 1,500 simulations of 20 steps
