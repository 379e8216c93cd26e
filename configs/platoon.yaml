# Play the drivers of electric vehicles until their platoons break an adaptation rule.
system:
  kind: platoon
  starts: distant   # or close: which ten configurations of the model episodes begin from
  bugs: [stale-request, stale-wish, overfull, leader-quits, next-in-line, no-station]   # wish-first shows at once and would hide these; [] is clean
