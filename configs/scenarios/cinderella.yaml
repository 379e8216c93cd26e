# A robot arm that sorts parts beside a worker, and must slow down, stop and give way.
# The requirements and the test model follow Püschel (2018), chapter 6. The controller and its
# faults are ours.
version: 1
name: cinderella
vars:
  preferred: {values: [srcA, srcB], init: srcA}
  stood:     {range: [0, 12], init: 0}   # ticks of standstill so far
defs:
  "other(box)": "box == 'srcA' ? 'srcB' : 'srcA'"
  source: "arm == preferred ? other(preferred) : preferred"
  shared: "boxA == 'both' ? 'srcA' : (boxB == 'both' ? 'srcB' : (boxGood == 'both' ? 'good' : (boxBad == 'both' ? 'bad' : 'centre')))"
  allowed: "mode == 'stopped' ? 0 : (mode == 'autonomous' ? 90 : 30)"
constraints:
  - "(walker == 'outside') == (mode == 'autonomous')"
  - "(shared != 'centre') == (mode == 'stopped')"
machines:
  walker:   # walking out takes 4 ticks: 1 to turn, so that the arc is not shadowed, and 3 to go
    init: outside
    arcs:
      - {from: [outside], to: outside, after: 1, weight: 4}
      - {from: [outside, table], to: aware, after: 1, do: [emit inPerception]}
      - {from: [aware], to: table, after: 1, weight: 2, do: [emit nearBy]}
      - {from: [aware], to: leaving, after: 1}
      - {from: [leaving], to: outside, after: 3, do: [emit outOfPerception]}
      - {from: [table], to: table, after: 1, weight: 9}
  arm:
    init: resting
    arcs:
      - {from: [resting], to: ready, event: [nearBy]}
      - {from: [ready], to: ready, after: 1}
      - {from: [carrying], to: carrying, after: 1}
      - {from: [ready, carrying], to: srcA, after: 1, do: [emit handA]}
      - {from: [ready, carrying], to: srcB, after: 1, do: [emit handB]}
      - {from: [carrying], to: good, after: 1, do: [emit handGood]}
      - {from: [carrying], to: bad, after: 1, do: [emit handBad]}
      - {from: [srcA, srcB, good, bad], to: carrying, after: 3, do: [emit humanLeaves]}
      - {from: [srcA, srcB, good, bad], to: resting, event: [inPerception, outOfPerception], do: [emit humanLeaves]}
      - {from: [ready, carrying], to: resting, event: [inPerception, outOfPerception]}
  part:     # the quality signal
    init: sound
    arcs:
      - {from: [sound, flawed], to: sound, after: 1}
      - {from: [sound, flawed], to: flawed, after: 1}
  boxA:
    init: empty
    arcs:
      - {from: [empty], to: hand, event: [handA], do: [emit startCollab]}
      - {from: [gripper], to: both, event: [handA], do: [emit startCollab, emit collided]}
      - {from: [hand], to: empty, event: [humanLeaves], do: [emit endCollab]}
      - {from: [both], to: gripper, event: [humanLeaves], do: [emit endCollab]}
      - {from: [empty], to: gripper, event: [gripA]}
      - {from: [hand], to: both, event: [gripA], do: [emit collided]}
      - {from: [gripper], to: empty, event: [gripB, gripGood, gripBad]}
  boxB:
    init: empty
    arcs:
      - {from: [empty], to: hand, event: [handB], do: [emit startCollab]}
      - {from: [gripper], to: both, event: [handB], do: [emit startCollab, emit collided]}
      - {from: [hand], to: empty, event: [humanLeaves], do: [emit endCollab]}
      - {from: [both], to: gripper, event: [humanLeaves], do: [emit endCollab]}
      - {from: [empty], to: gripper, event: [gripB]}
      - {from: [hand], to: both, event: [gripB], do: [emit collided]}
      - {from: [gripper], to: empty, event: [gripA, gripGood, gripBad]}
  boxGood:
    init: empty
    arcs:
      - {from: [empty], to: hand, event: [handGood], do: [emit startCollab]}
      - {from: [gripper], to: both, event: [handGood], do: [emit startCollab, emit collided]}
      - {from: [hand], to: empty, event: [humanLeaves], do: [emit endCollab]}
      - {from: [both], to: gripper, event: [humanLeaves], do: [emit endCollab]}
      - {from: [empty], to: gripper, event: [gripGood]}
      - {from: [hand], to: both, event: [gripGood], do: [emit collided]}
      - {from: [gripper], to: empty, event: [gripA, gripB, gripBad]}
  boxBad:
    init: empty
    arcs:
      - {from: [empty], to: hand, event: [handBad], do: [emit startCollab]}
      - {from: [gripper], to: both, event: [handBad], do: [emit startCollab, emit collided]}
      - {from: [hand], to: empty, event: [humanLeaves], do: [emit endCollab]}
      - {from: [both], to: gripper, event: [humanLeaves], do: [emit endCollab]}
      - {from: [empty], to: gripper, event: [gripBad]}
      - {from: [hand], to: both, event: [gripBad], do: [emit collided]}
      - {from: [gripper], to: empty, event: [gripA, gripB, gripGood]}
  mode:
    init: autonomous
    arcs:
      - {from: [autonomous, collaborative, stopped], to: friendly, event: [inPerception, endCollab]}
      - {from: [friendly], to: collaborative, event: [startCollab]}
      - {from: [friendly], to: autonomous, event: [outOfPerception]}
      - {from: [collaborative], to: stopped, event: [collided]}
net:
  places: {parked: {tokens: 1}, due: {}, free: {}, moved: {}, unloaded: {tokens: 1}, loaded: {}}
  transitions:
    start: {take: [parked], put: [due], do: [call start]}
    before_pick:  {take: [due, unloaded], put: [free, unloaded], tick: {budget: 1, to: [walker, arm]}}
    before_place: {take: [due, loaded], put: [free, loaded], tick: {budget: 1, to: [walker, arm, part]}}
    pick:
      take: [free, unloaded]
      put: [moved, loaded]
      when: "mode != 'stopped'"
      do:
        - call advance
        - "assert source: sut.box == source"
        - "if arm != preferred: preferred = other(preferred)"
    place:
      take: [free, loaded]
      put: [moved, unloaded]
      when: "mode != 'stopped'"
      do: [call advance, "assert sink: sut.box in ['good', 'bad']"]
    # The gripper's events have been delivered by now, and may have stopped the robot.
    measure: {take: [moved], put: [due], do: ["assert speed: sut.speed == allowed"]}
    stand:
      take: [free]
      put: [due]
      when: "mode == 'stopped'"
      do: [call advance, "stood = min(stood + 1, 12)", "assert standstill: sut.speed == 0 && sut.box == shared"]
sut:
  faults: [none, full_speed, sink_blind, preference, resume_fast, watchdog]
  vars:
    box:    {values: [centre, srcA, srcB, good, bad], init: centre}
    speed:  {values: [0, 30, 90, 100], init: 0}   # per cent
    next:   {values: [srcA, srcB], init: srcA}
    halted: {values: [false, true], init: false}
    resumed: {values: [false, true], init: false}
    waited: {range: [0, 12], init: 0}             # at 12 the watchdog locks the robot
  calls:
    start: ["sut.box = 'centre'"]
    advance:
      - "sut.resumed = sut.halted"
      - "sut.halted = sut.waited == 12 || arm == sut.box && (fault != 'sink_blind' || sut.box in ['srcA', 'srcB'])"
      - "sut.waited = sut.halted ? min(sut.waited + 1, 12) : (fault == 'watchdog' ? sut.waited : 0)"
      - >-
        if !sut.halted: sut.box = sut.box in ['srcA', 'srcB']
        ? (part == 'sound' ? 'good' : 'bad') : (arm == sut.next ? other(sut.next) : sut.next)
      - "if !sut.halted && (sut.box == sut.next || fault == 'preference' && sut.box == other(sut.next)): sut.next = other(sut.next)"
      - "sut.speed = walker == 'outside' || fault == 'resume_fast' && sut.resumed ? (fault == 'full_speed' ? 100 : 90) : 30"
      - "if sut.halted || arm == sut.box && (fault != 'sink_blind' || sut.box in ['srcA', 'srcB']): sut.speed = 0"
      - "if !sut.halted && sut.box == 'srcA': emit gripA"
      - "if !sut.halted && sut.box == 'srcB': emit gripB"
      - "if !sut.halted && sut.box == 'good': emit gripGood"
      - "if !sut.halted && sut.box == 'bad': emit gripBad"
risks: {standstill: 10, speed: 5}
rl:
  observe: [walker, arm, part, boxA, boxB, boxGood, boxBad, mode, preferred, stood]
  horizon: 120
