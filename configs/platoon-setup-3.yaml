# A road with six vehicles
# A component model, not a config: gauntlet model configurations platoon-setup-3
# The structure is setup 3 of Dadeau, Gros and Kouchnarenko. The parameters' distributions are our own.
version: 1
types:
  Road:
    count: 1
    requires:
      moving: {to: [Vehicle.connV, Platoon.leader], multiple: true, mandatory: true}
  Platoon:
    count: [0, 2]
    provides:
      leader: {delegates: [Vehicle.connV], mandatory: true}
  Vehicle:
    count: 6
    parents: [Platoon]
    provides:
      connV: {mandatory: true}
    requires:
      next: {to: [Vehicle.connV]}
      docks: {to: [Station.refill]}
    parameters:
      battery: {range: [20, 100], beta: [0.5, 0.5], whole: true}
      distance: {range: [10, 1000], beta: [0.5, 0.5], whole: true}
  Station:
    count: [0, 1]
    provides:
      refill: {multiple: true}
invariants:
  # A vehicle outside a platoon has no next.
  - all(Vehicle, .parent != nil or .next == nil)
