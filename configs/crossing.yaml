# Lose, garble or delay the messages between the parts of a level crossing.
system:
  kind: automata
  components:
    - name: train
      states: [far, near, cleared, crossing]
      transitions:
        - {from: far, send: approach, to: near}
        - {from: near, receive: go, to: cleared}
        - {from: cleared, do: enter, to: crossing}
        - {from: crossing, send: gone, to: far}
    - name: controller
      states: [idle, warning, lowering, waiting, secured, occupied, raising, releasing]
      transitions:
        - {from: idle, receive: approach, to: warning}
        - {from: warning, send: red, to: lowering}
        - {from: lowering, send: lower, to: waiting}
        - {from: waiting, receive: down, to: secured}
        - {from: secured, send: go, to: occupied}
        - {from: occupied, receive: gone, to: raising}
        - {from: raising, send: raise, to: releasing}
        - {from: raising, receive: approach, to: secured}
        - {from: releasing, send: green, to: idle}
        - {from: releasing, receive: approach, to: warning}
    - name: barrier
      states: [open, closing, closed]
      transitions:
        - {from: open, receive: lower, to: closing}
        - {from: closing, send: down, to: closed}
        - {from: closed, receive: raise, to: open}
    - name: road
      states: [flowing, stopped]
      transitions:
        - {from: flowing, receive: red, to: stopped}
        - {from: stopped, receive: green, to: flowing}
    - name: display
      states: [blank, announcing]
      transitions:
        - {from: blank, receive: approach, to: announcing}
        - {from: announcing, receive: gone, to: blank}
  scores:
    - {name: collision, when: {train: crossing, barrier: open, road: flowing}, score: -100, final: true}
    - {name: unguarded, when: {train: crossing, barrier: open}, score: -20}
    - {name: barrier hits a car, when: {barrier: closing, road: flowing}, score: -10}
    - {name: unannounced, when: {train: crossing, display: blank}, score: -1}
