# A login as a Mealy machine, which forgets wrong passwords, checked against its specification
system:
  kind: mealy
  machine: session-faulty
  specification: session
  horizon: 20
