# Chasing cars, CC1: the last car never falls more than 40 behind.
system: cars
requirements:
  - name: CC1
    formula: always[0,100] (y5 - y4 <= 40)
steps: 30000   # 1,500 simulations of 20 steps
