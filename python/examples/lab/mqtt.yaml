# The lab behind the broker of mosquitto.conf, for `gauntlet execute --on`.
system:
  kind: mqtt
  broker: mqtt://127.0.0.1:18830
  topic: lab/vacuum
safety:
  geofence: {x: [0, 9], y: [0, 9]}   # in tiles; the whole room
  targets: [x, y]                    # no mark outside it is ever sent
