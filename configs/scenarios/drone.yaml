# A surveillance drone that must stay down in bad weather and fit its camera to the light.
# The mission and the rules follow Püschel (2018), chapter 4. The weather's arcs, the radio
# link, the controller and its faults are ours.
version: 1
name: drone
features:
  tree:
    field:    {optional: [obstacle1, obstacle2, far_rows]}
    far_rows: {optional: [obstacle3, obstacle4]}
vars:
  rain:   {values: [0, 20, 60], weights: [6, 3, 1]}
  wind:   {range: [0, 12], init: 0}   # Beaufort
  goal:   {range: [0, 4], init: 0}    # the row to photograph
  row:    {range: [0, 4], init: 0}    # 0 is the base
  flying: {values: [false, true], init: false}
  starts: {range: [0, 4], init: 0}    # take-offs on the way to this goal
defs:
  danger: "wind >= 4 || rain >= 60"
  severe: "wind >= 8 && rain >= 60"
  "obstacle(r)": "r == 1 && obstacle1 || r == 2 && obstacle2 || r == 3 && obstacle3 || r == 4 && obstacle4"
constraints:
  - "rain > 0 || !far_rows"
  - "!severe || safety == 'emergency'"
  - "(illumination < 60) == (exposure == 'long')"
machines:
  illumination:   # per cent, hour by hour from 7 o'clock
    series: [26, 50, 71, 87, 97, 100, 97, 87, 71, 50, 26, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
    after: 1
    ranges:
      - {range: [0, 59], do: [emit dusk]}
      - {range: [60, 100], do: [emit dawn]}
  air:            # the values on both sides of each class boundary
    init: calm
    arcs:
      - {from: [calm, breeze], to: calm, after: 1, weight: 8, do: ["wind = 0"]}
      - {from: [calm, breeze, fresh, storm], to: breeze, after: 1, weight: 6, do: ["wind = 3"]}
      - {from: [breeze, fresh, strong], to: fresh, after: 1, weight: 3, do: ["wind = 4"]}
      - {from: [fresh, strong, storm], to: strong, after: 1, weight: 2, do: ["wind = 7"]}
      - {from: [fresh, strong, storm], to: storm, after: 1, do: ["wind = 8"]}
  clouds:
    init: steady
    arcs:
      - {from: [steady, rising, falling], to: steady, after: 1, weight: 8}
      - {from: [steady, rising, falling], to: rising, after: 1, when: "rain < 60", do: ["rain = rain == 0 ? 20 : 60"]}
      - {from: [steady, rising, falling], to: falling, after: 1, weight: 2, when: "rain == 60 || rain == 20 && !far_rows",
         do: ["rain = rain == 60 ? 20 : 0"]}
  area:
    init: south
    zones:
      south: {x: [0, 4], y: [0, 2], do: [emit southern]}
      north: {x: [0, 4], y: [3, 4], do: [emit northern]}
    arcs:
      - {from: [south, north], to: south, after: 1, when: "row <= 2"}
      - {from: [south, north], to: north, after: 1, when: "row > 2"}
  station:        # comes last, so that wind and rain are judged together
    init: reporting
    arcs:
      - {from: [reporting], to: reporting, after: 1, do: [emit weather]}
  safety:
    init: normal
    arcs:
      - {from: [normal], to: cautious, event: [weather], when: "danger && !severe"}
      - {from: [normal, cautious], to: emergency, event: [weather], when: "severe"}
      - {from: [emergency], to: cautious, event: [weather], when: "!severe"}
      - {from: [cautious], to: normal, event: [weather], when: "!danger"}
  exposure:
    init: long
    arcs:
      - {from: [long], to: short, event: [dawn]}
      - {from: [short], to: long, event: [dusk]}
  link:
    init: direct
    arcs:
      - {from: [direct], to: relayed, event: [northern]}
      - {from: [relayed], to: direct, event: [southern]}
net:
  places: {packed: {tokens: 1}, ready: {}, due: {}, sensed: {}, judged: {}, arrived: {}, home: {},
           rounds: {cap: 2}, holds: {cap: 5}}
  transitions:
    set_up:    {take: [packed], put: [ready], do: [call set_up]}
    tear_down: {take: [ready], do: [call tear_down, "assert grounded: !sut.airborne"]}
    to_row1:   {take: [ready], put: [due, rounds], do: ["goal = 1", call waypoint(1)]}
    to_row2:   {take: [ready], put: [due, rounds], do: ["goal = 2", call waypoint(2)]}
    to_row3:   {take: [ready], put: [due, rounds], when: "far_rows", do: ["goal = 3", call waypoint(3)]}
    to_row4:   {take: [ready], put: [due, rounds], when: "far_rows", do: ["goal = 4", call waypoint(4)]}
    hour:      {take: [due], put: [sensed], tick: {budget: 1}}
    adapt:
      take: [sensed]
      put: [judged]
      do:
        - call sense
        - "flying = flying && safety == 'normal'"
        - "assert safety: sut.safety == safety"
        - "assert grounded: sut.airborne == flying"
        - "assert exposure: sut.exposure == exposure"
        - "assert link: sut.link == link"
    hold:      {take: [judged], put: [due, holds], when: "safety != 'normal'"}
    fly:
      take: [judged]
      put: [due]
      when: "safety == 'normal' && row < goal"
      do:
        - call fly
        - "row = row + 1"
        - "starts = flying ? starts : starts + 1"
        - "flying = true"
        - "assert position: sut.row == row && sut.airborne"
        - "assert clearance: sut.high || !obstacle(row)"
    survey:
      take: [judged]
      put: [arrived]
      when: "safety == 'normal' && row == goal"
      do: [call photograph, "assert photos: sut.photos == tokens.rounds"]
    fly_home:
      take: [arrived]
      put: [home]
      do: [call fly_home, "row = 0", "starts = 0", "flying = false", "assert position: sut.row == 0 && !sut.airborne"]
    recharge:  {take: [home], put: [ready], do: [call recharge, "assert battery: sut.battery == 100"]}
sut:
  faults: [none, threshold, shortcut, exposure, obstacle, charger]
  vars:
    safety:   {values: [normal, cautious, emergency], init: normal}
    exposure: {values: [short, long], init: long}
    link:     {values: [direct, relayed], init: direct}
    airborne: {values: [false, true], init: false}
    high:     {values: [false, true], init: false}
    mapped:   {values: [false, true], init: false}
    row:      {range: [0, 4], init: 0}
    photos:   {range: [0, 2], init: 0}
    battery:  {range: [0, 100], init: 100}
  calls:
    set_up: ["sut.photos = 0"]
    tear_down: ["sut.mapped = false"]
    "waypoint(target)": ["sut.mapped = target > 0"]
    sense:
      - >-
        sut.safety = wind > 7 && rain > 59 ? 'emergency'
        : (wind > (fault == 'threshold' ? 4 : 3) || rain > 59 || sut.safety == 'emergency' && fault != 'shortcut' ? 'cautious' : 'normal')
      - "if fault == 'obstacle' && sut.airborne && sut.safety != 'normal': sut.mapped = false"
      - "sut.airborne = sut.airborne && sut.safety == 'normal'"
      - "if fault != 'exposure' || sut.safety != 'emergency': sut.exposure = illumination > 59 ? 'short' : 'long'"
      - "sut.link = area == 'north' ? 'relayed' : 'direct'"
    fly:
      - "sut.battery = sut.battery - (sut.airborne ? 5 : 15)"
      - "sut.airborne = true"
      - "sut.row = sut.row + 1"
      - "sut.high = sut.mapped && obstacle(sut.row)"
    photograph: ["sut.photos = sut.photos + 1"]
    fly_home: ["sut.battery = sut.battery - 5 * sut.row", "sut.row = 0", "sut.airborne = false", "sut.high = false"]
    recharge: ["sut.battery = min(100, sut.battery + (fault == 'charger' ? 60 : 100))"]
risks: {clearance: 10, grounded: 10, safety: 5, battery: 2}
rl:
  observe: [far_rows, "obstacle(row + 1)", rain, wind, illumination, safety, exposure, goal, row, flying, starts]
  horizon: 60
