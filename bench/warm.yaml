# What a warm start gains. First train the sources:
#   for t in auto dfp dqn ppo; do gauntlet train vacuum --seed 11 --set tester=$t --out runs/$t; done
system: vacuum
steps: 3000
compare:
  testers: [auto, dfp, dqn, ppo]
  variants:
    warm-auto: {tester: auto, warm_start: ../runs/auto}
    warm-dfp: {tester: dfp, warm_start: ../runs/dfp}
    warm-dqn: {tester: dqn, warm_start: ../runs/dqn}
    warm-ppo: {tester: ppo, warm_start: ../runs/ppo}
  grid:
    system.controller: [early, late]
