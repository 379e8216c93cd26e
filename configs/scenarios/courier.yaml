# A household robot makes two trips to a cabinet six cells away.
# By camera it covers two cells a tick, and by sonar one. It must fall back on sonar when the
# light fails, and may trust the camera again after two bright ticks in a row. It stops for a
# person in its way, and moves off on sonar.
version: 1
name: courier

vars:
  pos: {range: [0, 6], init: 0}
  waited: {range: [0, 6], init: 0}   # ticks in a row spent halted in the dark

defs:
  due_speed: "mode == 'camera' ? 2 : mode == 'halted' ? 0 : 1"

constraints:
  - "(mode == 'halted') == (person == 'blocking')"
  - "light == 'bright' || mode != 'camera'"

machines:
  light:
    init: bright
    arcs:
      - {to: bright, from: [bright, dim], after: 1, do: [emit lit]}
      - {to: dim, from: [bright, dim, dark], after: 1, do: [emit murky]}
      - {to: dark, from: [dim, dark], after: 1, do: [emit murky]}
  person:
    init: away
    arcs:
      - {to: away, from: [away, near], after: 1}
      - {to: near, from: [away, near, blocking], after: 1, do: [emit free]}
      - {to: blocking, from: [near, blocking], after: 1, do: [emit barred]}
  mode:   # the oracle: how the robot ought to be navigating
    init: camera
    arcs:
      - {event: [murky], from: [camera, probing], to: sonar}
      - {event: [lit], from: [sonar], to: probing}
      - {event: [lit], from: [probing], to: camera}
      - {event: [barred], from: [camera, probing, sonar], to: halted}
      - {event: [free], from: [halted], to: sonar}

net:
  places:
    idle: {tokens: 1}
    orders: {tokens: 2}
    sense: {}
    act: {}
    check: {}
    out: {}
    back: {}
  transitions:
    order:
      take: [idle, orders]
      put: [sense, out]
      do: [call order]
    world:
      take: [sense]
      put: [act]
      tick: {budget: 1}
    drive:
      take: [act]
      put: [check]
      do:
        - call step
        - "assert speed: sut.speed == due_speed"
        - pos = sut.pos
        - "waited = light == 'dark' && mode == 'halted' ? min(6, waited + 1) : 0"
    onward:
      when: pos < 6
      take: [check, out]
      put: [sense, out]
    load:
      when: pos == 6
      take: [check, out]
      put: [sense, back]
      do: [call load]
    homeward:
      when: pos > 0
      take: [check, back]
      put: [sense, back]
    deliver:
      when: pos == 0
      take: [check, back]
      put: [idle]
      do: ["assert cargo: sut.loaded"]

sut:
  faults:
    - none
    - hasty    # one bright tick is enough for it to trust the camera
    - resume   # with a load, it moves off on camera after a stop
    - drop     # six ticks of standing in the dark, and the load slips unnoticed
  vars:
    pos: {range: [0, 6], init: 0}
    dir: {values: [-1, 1], init: 1}
    speed: {range: [0, 2], init: 2}
    trust: {range: [0, 2], init: 2}
    strain: {range: [0, 6], init: 0}
    loaded: {values: [false, true], init: false}
  calls:
    order:
      - sut.dir = 1
      - sut.loaded = false
    load:
      - sut.dir = -1
      - sut.loaded = true
    step:
      - "sut.trust = light != 'bright' ? 0 : fault == 'hasty' ? 2 : min(2, sut.trust + 1)"
      - "if sut.speed == 0 && !(fault == 'resume' && sut.loaded): sut.trust = 0"
      - "sut.speed = person == 'blocking' ? 0 : max(1, sut.trust)"
      - "sut.strain = sut.loaded && sut.speed == 0 && light == 'dark' ? min(6, sut.strain + 1) : 0"
      - "if fault == 'drop' && sut.strain == 6: sut.loaded = false"
      - sut.pos = min(6, max(0, sut.pos + sut.speed * sut.dir))

rl:
  observe: [light, person, mode, pos, waited]
  horizon: 120
